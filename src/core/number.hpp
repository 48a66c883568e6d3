// The numbers of expressions, which are never rounded to fewer digits than a double has.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/decimal.hpp"

namespace calsweep::inline core {

/// A Decimal where nine places hold the value, so that 0.55 - 0.5 is 0.05 as on paper. Any other
/// value is `kFloating` plus the bits of a double. A value has only one form, so == compares them.
using Number = Decimal;
inline constexpr Number kFloating = Number{1} << 120;

constexpr bool is_decimal(Number number) { return number < kFloating; }

/// Not of `kNoDecimal`.
double double_of(Number number);

inline bool is_less(Number left, Number right) {
  return is_decimal(left) && is_decimal(right) ? left < right : double_of(left) < double_of(right);
}

constexpr Number negated(Number number) {
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
  return is_decimal(number) ? -number : number ^ kSignBit;
}

/// A value within the last bits of a decimal is that decimal, as 0.1 + 0.2 is 0.3. Nothing if it is
/// not finite.
std::optional<Number> to_number(double value, Precision precision = Precision::full);

/// The same for text in any spelling that `parse_number` takes; "25%" is 0.25. Integers are exact.
std::optional<Number> parse_decimal(std::string_view text, DecimalMark mark = DecimalMark::unknown);

}  // namespace calsweep::inline core
