// log, exp and cos from + - * / alone. The libraries' differ in the last bit between CUDA and
// glibc, and between processors, which would make the tables depend on the machine.
#pragma once

#include <cstdint>
#include <cstring>

#include "core/forecast_key.hpp"

namespace calsweep::inline core {

inline constexpr double kLogOfTwo = 0.693147180559945309417;

template <class To, class From>
CALSWEEP_HOST_DEVICE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

inline constexpr std::int64_t kBitsOfRootOfHalf = 0x3FE6'A09E'667F'3BCD;

/// The logarithm of m 2^e, for m within a factor of root 2 of 1: e log 2 + 2 atanh((m-1) / (m+1)).
template <class Real>
CALSWEEP_HOST_DEVICE Real log_near_one(const Real& m, const Real& exponent) {
  const Real s = (m - 1) / (m + 1);
  const Real s2 = s * s;
  const Real s4 = s2 * s2;
  const Real s8 = s4 * s4;
  const Real low = (2.0 / 3 + s2 * (2.0 / 5)) + s4 * (2.0 / 7 + s2 * (2.0 / 9));
  const Real high = (2.0 / 11 + s2 * (2.0 / 13)) + s4 * (2.0 / 15 + s2 * (2.0 / 17));
  const Real series = s2 * (low + s8 * (high + s8 * (2.0 / 19)));
  return exponent * kLogOfTwo + (2 * s + s * series);
}

/// For a positive normal x.
CALSWEEP_HOST_DEVICE double portable_log(double x) {
  const auto bits = same_bits<std::int64_t>(x);
  const std::int64_t exponent = (bits - kBitsOfRootOfHalf) >> 52;
  return log_near_one<double>(same_bits<double>(bits - exponent * (std::int64_t{1} << 52)),
                              static_cast<std::int32_t>(exponent));
}

/// For |x| < 700: 2^e times the Taylor series of what is left.
CALSWEEP_HOST_DEVICE double portable_exp(double x) {
  const auto exponent = static_cast<std::int64_t>(x * (1 / kLogOfTwo) + (x < 0 ? -0.5 : 0.5));
  const double r = x - static_cast<double>(exponent) * kLogOfTwo;
  // In pairs of terms, which a processor works on side by side.
  const double r2 = r * r, r4 = r2 * r2;
  const double low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
  const double middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
  const double high =
      (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
  const double sum = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
  return sum * same_bits<double>((exponent + 1023) << 52);
}

/// cos(pi x) for x from 0 to 1: the Taylor series of sin(pi (1/2 - x)).
inline double portable_cos_pi(double x) {
  const double angle = 3.14159265358979323846 * (0.5 - x);
  double sum = 1;
  for (int term = 20; term > 0; term -= 2) sum = 1 - sum * (angle * angle / (term * (term + 1)));
  return angle * sum;
}

/// The chance that a forecast gave to what happened, held one tick from 0 and 1.
CALSWEEP_HOST_DEVICE double chance_given(Tick tick, bool happened) {
  const Tick given = happened ? tick : kTicksInOne - tick;
  const Tick above_zero = given < 1 ? 1 : given;
  const Tick held = above_zero < kTicksInOne - 1 ? above_zero : kTicksInOne - 1;
  return static_cast<std::int32_t>(held) * 1e-9;
}

/// The log score of one forecast.
CALSWEEP_HOST_DEVICE double log_loss(Tick tick, bool happened) {
  return -portable_log(chance_given(tick, happened));
}

}  // namespace calsweep::inline core
