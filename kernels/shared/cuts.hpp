// Where sorted tallies are cut into segments, so that every rule and statistic can be read from
// them.
#pragma once

#include <cstdint>

#include "kernels/shared/segment.hpp"
#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

/// The quantile edge j / k.
struct QuantileEdge {
  std::uint32_t j, k;

  /// Its zero-based rank among n resolved forecasts.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t rank(std::uint64_t n, bool left_closed) const {
    return ((n - 1) * j + (left_closed ? k - 1 : 0)) / k;
  }
};

/// What a batch's rules need, where the device can read it.
struct CutPlan {
  const Tick* ticks = nullptr;  ///< A segment starts at each of these, which rise.
  std::uint32_t tick_count = 0;
  const QuantileEdge* quantiles[2] = {};  ///< Rising: of right-closed rules, and of left-closed.
  std::uint32_t quantile_counts[2] = {};
  /// A slice with no more distinct probabilities than this is cut at every one.
  std::uint32_t most_single_ticks = 0;
  bool isotonic_edges = false;
  /// [page][slice]: the resolved forecasts in earlier pages. There is a page more than the axis
  /// has.
  const std::uint64_t* resolved_before = nullptr;
  std::uint32_t slices = 0;
  /// More ticks, which rise within each slice's range of them. Null if there are none.
  const Tick* own_ticks = nullptr;
  const IndexRange* own_tick_ranges = nullptr;
};

}  // namespace calsweep::kernels
