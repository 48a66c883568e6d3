// Where the records of a text end, and on which lines they lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace calsweep::input {

inline constexpr std::size_t kNowhere = std::string_view::npos;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct RecordScan {
  std::size_t end = 0;                ///< Just past a record's line end; 0 if none is complete.
  std::size_t bad_quote = kNowhere;   ///< A closing quote that does not end its field.
  std::size_t open_quote = kNowhere;  ///< The quote that opens that field, or one never closed.
};

enum class WhichRecord { first, last };

/// Lines end in LF, CRLF or CR, but not inside a quoted field. With the delimiter '\0' there are
/// no quoted fields. A CR that is the last byte ends nothing, as an LF may follow.
RecordScan scan_records(std::string_view text, char delimiter, WhichRecord which);

std::uint64_t count_line_ends(std::string_view text);

}  // namespace calsweep::input
