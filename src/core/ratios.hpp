// From exact sums to floating point, in one division.
#pragma once

#include <cstdint>
#include <limits>

#include "core/fixed_point.hpp"

namespace calsweep::inline core {

/// A value that does not exist. So is any of these ratios over a count of 0.
inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

template <class Integer>
double ratio(Integer sum, std::uint64_t count, double unit = 1) {
  return count == 0 ? kNoValue : static_cast<double>(sum) / (static_cast<double>(count) * unit);
}

template <class Integer>
double mean_of_ticks(Integer ticks, std::uint64_t count) {
  return ratio(ticks, count, 1e9);
}

inline double mean_of_squared_ticks(UInt128 squares, std::uint64_t count) {
  // Round forecasts have squares with many zeros, without which the division rounds only once.
  constexpr std::uint64_t kZeros = 1'000'000'000'000;
  return squares % kZeros == 0 ? ratio(squares / kZeros, count, 1e6) : ratio(squares, count, 1e18);
}

inline double mean_of_fixed_point(UInt128 sum, std::uint64_t count) {
  return ratio(sum, count, kFixedPointOne);
}

}  // namespace calsweep::inline core
