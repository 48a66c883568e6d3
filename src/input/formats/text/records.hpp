// Where the records of a text end, and on which lines they lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "input/formats/text/quotes.hpp"

namespace calsweep::input {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct RecordScan {
  std::size_t end = 0;  ///< Just past the last whole record; 0 if there is none.
  QuotedField unsound;  ///< The field that stopped the scan, if one did.
  /// The first quote whose field spans lines that each have a row's fields.
  std::size_t swallowing_quote = kNowhere;
};

/// Lines end in LF, CRLF or CR, but not inside a quoted field. A CR that is the last byte ends
/// nothing, as an LF may follow.
RecordScan scan_records(std::string_view text, const Dialect& dialect = {},
                        std::size_t row_fields = 0);

/// With its line end.
std::string_view first_line(std::string_view text);

std::uint64_t count_line_ends(std::string_view text);

}  // namespace calsweep::input
