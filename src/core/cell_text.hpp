// Numbers and gaps as people and spreadsheets spell them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace calsweep::inline core {

inline constexpr std::array<double, 16> kPowersOfTen = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/// Without the spaces, tabs and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

/// Compares with no regard to the case of ASCII letters.
bool same_word(std::string_view left, std::string_view right);

/// Empty, NA, #N/A, null and the like. The text must be trimmed.
bool is_missing_text(std::string_view text);

/// The one spelling of a label that programs write in several ways: 1001 for 1001.0, and true for
/// True and TRUE.
std::string_view plain_label(std::string_view text);

/// Whether it is like 1.58304E+18, which a spreadsheet makes of a long identifier.
bool has_lost_digits(std::string_view text);

/// Settles whether 1,234 and 1.234 are about one or about a thousand. Under `unknown` only the
/// first is in doubt, and under `either` both are.
enum class DecimalMark { unknown, point, comma, either };

struct WrittenNumber {
  double value = 0;
  bool percent = false;  ///< It ended in "%", which `value` does not reflect.
};

/// Reads 0.25, .25, +2.5e-1, 0,25, 1,234.5 and 25%. Nothing if the text is no finite number, or if
/// `mark` leaves it ambiguous. The text must be trimmed.
std::optional<WrittenNumber> parse_number(std::string_view text,
                                          DecimalMark mark = DecimalMark::unknown);

/// Digits and at most one point, as most numbers in a file are.
struct PlainDecimal {
  std::uint64_t digits = 0;  ///< At most 15, so that a double holds them exactly.
  std::size_t places = 0;
};
std::optional<PlainDecimal> parse_plain_decimal(std::string_view text);

/// The mark that this text proves, as 0,25 does and 1,250 does not.
DecimalMark proven_mark(std::string_view text);

/// An integer written the one way that it would be written back: not 007, +7 or 7.0.
std::optional<std::int64_t> parse_plain_integer(std::string_view text);

}  // namespace calsweep::inline core
