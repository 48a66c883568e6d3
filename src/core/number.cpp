#include "core/number.hpp"

#include <cmath>

namespace calsweep::inline core {

double double_of(Number number) {
  if (!is_decimal(number)) return std::bit_cast<double>(static_cast<std::uint64_t>(number));
  constexpr Decimal kMostExact = Decimal{1} << 53;
  if (number <= kMostExact && number >= -kMostExact)
    return static_cast<double>(static_cast<std::int64_t>(number)) / kTicksInOne;
  const Decimal whole = number / kTicksInOne;
  return static_cast<double>(whole) + static_cast<double>(number % kTicksInOne) / kTicksInOne;
}

std::optional<Number> to_number(double value, Precision precision) {
  if (!std::isfinite(value)) return std::nullopt;
  const std::optional<Decimal> decimal = to_decimal(value, precision);
  if (decimal && (std::abs(double_of(*decimal) - value) <= 0x1p-50 * std::abs(value) ||
                  short_decimal(value, precision == Precision::half ? 3 : 6, precision))) {
    return decimal;
  }
  return kFloating + std::bit_cast<std::uint64_t>(value);
}

std::optional<Number> parse_decimal(std::string_view text, DecimalMark mark) {
  text = trimmed(text);
  if (const auto integer = parse_plain_integer(text)) return Decimal{*integer} * kTicksInOne;
  const auto number = parse_number(text, mark);
  if (!number) return std::nullopt;
  return to_number(number->percent ? number->value / 100 : number->value);
}

}  // namespace calsweep::inline core
