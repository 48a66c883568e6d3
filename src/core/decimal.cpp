#include "core/decimal.hpp"

#include <algorithm>
#include <cmath>

namespace calsweep::inline core {
namespace {

/// Float16 has 11 significant bits, and none below 2^-24.
double nearest_half(double value) {
  int exponent = 0;
  std::frexp(value, &exponent);
  const int last_bit = std::max(exponent - 11, -24);
  return std::ldexp(std::rint(std::ldexp(value, -last_bit)), last_bit);
}

}  // namespace

std::optional<double> short_decimal(double value, int places, Precision precision) {
  if (!(std::abs(value) < 1e9) || static_cast<float>(value) != value) return std::nullopt;
  for (int used = 0; used <= places; ++used) {
    const double digits = std::rint(value * kPowersOfTen[used]);
    const double decimal = digits / kPowersOfTen[used];
    const double stored =
        precision == Precision::half ? nearest_half(decimal) : static_cast<float>(decimal);
    if (stored == value) return digits * kPowersOfTen[places - used];
  }
  return std::nullopt;
}

std::optional<Decimal> to_decimal(double value, Precision precision) {
  if (!(std::abs(value) <= 1e19)) return std::nullopt;
  const int places = precision == Precision::half ? 3 : 6;
  if (const auto digits = short_decimal(value, places, precision)) {
    return Decimal{static_cast<std::int64_t>(*digits)} *
           static_cast<std::int64_t>(kPowersOfTen[9 - places]);
  }
  const double size = std::abs(value);
  const auto whole = static_cast<std::uint64_t>(size);
  const double ticks = std::rint((size - static_cast<double>(whole)) * kTicksInOne);
  const Decimal magnitude = Decimal{whole} * kTicksInOne + static_cast<std::int64_t>(ticks);
  return value < 0 ? -magnitude : magnitude;
}

}  // namespace calsweep::inline core
