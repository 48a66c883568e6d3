// Numbers and gaps as people and spreadsheets spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace calsweep {

/// Without the spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

/// Compares with no regard to the case of ASCII letters.
bool same_word(std::string_view left, std::string_view right);

/// Empty, NA, #N/A, null and the like. The text must be trimmed.
bool is_missing_text(std::string_view text);

/// Settles whether 1,234 and 1.234 are about one or about a thousand.
enum class DecimalMark { unknown, point, comma };

struct WrittenNumber {
  double value = 0;
  bool percent = false;  ///< It ended in "%", which `value` does not reflect.
};

/// Reads 0.25, .25, +2.5e-1, 0,25, 1,234.5 and 25%. Nothing if the text is no finite number, or if
/// `mark` leaves it ambiguous. The text must be trimmed.
std::optional<WrittenNumber> parse_number(std::string_view text,
                                          DecimalMark mark = DecimalMark::unknown);

/// The mark that this text proves, as 0,25 does and 1,250 does not.
DecimalMark proven_mark(std::string_view text);

/// An integer written the one way that it would be written back: not 007, +7 or 7.0.
std::optional<std::int64_t> parse_plain_integer(std::string_view text);

}  // namespace calsweep
