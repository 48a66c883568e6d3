// Fractions as integers, so that their sums do not depend on the order.
#pragma once

#include <cstdint>

#include "core/forecast_key.hpp"

namespace calsweep::inline core {

/// The unit of sums that are not whole numbers of ticks.
inline constexpr double kFixedPointOne = 0x1p58;

CALSWEEP_HOST_DEVICE std::uint64_t fixed_point(double value) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value * kFixedPointOne));
}

}  // namespace calsweep::inline core
