// A geometric grid on the axis, finest near 0 and 1 where losses change fastest.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/forecast_key.hpp"

namespace calsweep::engine {

/// A slice with at most this many distinct probabilities is resampled tick by tick.
inline constexpr std::uint32_t kMostDiscreteTicks = 2048;

/// Strata in an octave of min(p, 1 - p). By row: 128 for the primary rule and the scores, and 16
/// for the sweep, whose own cuts are many. By cluster: 32.
inline constexpr int kFineStrataBits = 7;
inline constexpr int kCoarseStrataBits = 4;
inline constexpr int kClusterStrataBits = 5;

/// The smooth ECE reads the residuals on a grid of this many ticks.
inline constexpr int kSmoothGridBits = 18;

/// The lowest tick of the stratum that `tick` is in.
constexpr Tick stratum_start(Tick tick, int bits) {
  constexpr Tick kHalf = kTicksInOne / 2;
  const Tick distance = tick <= kHalf ? tick : kTicksInOne - tick;
  const int dropped = static_cast<int>(std::bit_width(distance >> (bits + 1)));
  const Tick inside = (Tick{1} << dropped) - 1;
  if (tick <= kHalf) return tick & ~inside;
  const Tick start = kTicksInOne - (distance | inside);
  return start > kHalf ? start : kHalf + 1;
}

/// The same where the fine strata and the smooth ECE's grid both divide. Every profile is cut
/// there.
constexpr Tick fine_grid_start(Tick tick) {
  return std::max(stratum_start(tick, kFineStrataBits), tick >> kSmoothGridBits << kSmoothGridBits);
}

}  // namespace calsweep::engine
