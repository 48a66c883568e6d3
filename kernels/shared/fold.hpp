// Folds a wave's series into what is kept of them. Tiles come by rising index, so no sum depends on
// how the work was divided.
#pragma once

#include <cmath>
#include <span>

#include "core/portable_math.hpp"
#include "kernels/shared/sweep_plan.hpp"
#include "kernels/shared/tail.hpp"

namespace calsweep::kernels {

/// Of a series' values in some tiles. NaN is left out.
struct TileSums {
  Moments moments;  ///< About the series' centre.
  double reached;   ///< The values that are at least the centre.

  CALSWEEP_HOST_DEVICE void operator+=(const TileSums& more) {
    moments += more.moments;
    reached += more.reached;
  }
};

struct SeriesSums {
  TileSums all;
  Tail tails[2];  ///< The second holds the values negated.
};

/// What is kept of a batch's replicates. It starts as zeros.
struct Folded {
  std::span<Moments> spans;  ///< Of the residual during the pilot, then of the rate.
  std::span<float> noise;    ///< The standard deviation that each span's residual lacks.
  std::span<SeriesSums> series;
  std::span<double> values;
};

/// On the host, in vectors, which is faster than any scalar selection.
void sort_falling(std::span<double> values);

/// A thread for each span. It adds the tiles one by one, because their order decides the rounding.
struct FoldSpans {
  SweepView plan;
  SweepPass pass;
  Wave wave;
  const TileMoments* swept;  ///< [tile][span]
  Moments* sums;
  float* noise;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t span) const {
    const std::uint64_t done = plan.panels[plan.spans[span].panel].tiles_done;
    if (pass == SweepPass::pilot && done > 0) return;
    Moments sum = sums[span];
    for (std::uint32_t tile = 0; tile < wave.tiles; ++tile) {
      const TileMoments own = swept[std::size_t{tile} * plan.span_count + span];
      if (wave.first_tile + tile >= done) sum += {own.count, own.sum, own.squares};
    }
    const std::uint32_t end = wave.first_tile + wave.tiles;
    if (pass == SweepPass::pilot && (end == kPilotTiles || end * kTile >= plan.replicates)) {
      // The pilot ends here. Where a span's residual varied less than it would under calibration,
      // the main sweep adds noise with the variance that it lacks.
      const double spread =
          sum.count > 0 ? (sum.squares - sum.sum * sum.sum / sum.count) / sum.count : 0;
      const double lacking = plan.spans[span].implied_variance - (spread > 0 ? spread : 0);
      noise[span] = lacking > 0 ? static_cast<float>(sqrt(lacking)) : 0;
      sum = {};
    }
    sums[span] = sum;
  }
};

/// The steps that fold a series. Tiles are numbered from the wave's first.
struct FoldSeries {
  SweepView plan;
  Wave wave;
  const double* swept;  ///< [tile][series][replicate]
  SeriesSums* sums;
  double* values;

  /// All of them in one thread, as a CPU takes them.
  template <class List = ListTileAbove>
  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t series) const {
    for (std::uint32_t tile = first_new_tile(series); tile < wave.tiles; ++tile) {
      keep(series, tile, {0, kTile});
      if (plan.folds[series].summed != 0) sums[series].all += tile_sums(series, tile);
    }
    for (std::uint32_t side = 0; side < plan.folds[series].tails; ++side) {
      add_to_tail<List>(series, side, 0);
    }
  }

  /// The tiles before this one were folded by an earlier run.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t first_new_tile(std::uint32_t series) const {
    const std::uint64_t done = plan.panels[plan.folds[series].panel].tiles_done;
    return done > wave.first_tile ? static_cast<std::uint32_t>(done) - wave.first_tile : 0;
  }

  /// Copies those of a tile's replicates whose values are kept.
  CALSWEEP_HOST_DEVICE void keep(std::uint32_t series, std::uint32_t tile, IndexRange lanes) const {
    const SeriesFold fold = plan.folds[series];
    const std::uint32_t first = (wave.first_tile + tile) * kTile;
    for (std::uint32_t lane = lanes.first; lane < lanes.end() && first + lane < fold.kept; ++lane) {
      values[fold.first_value + first + lane] = tile_of(series, tile)[lane];
    }
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE TileSums tile_sums(std::uint32_t series,
                                                        std::uint32_t tile) const {
    constexpr std::size_t kStrands = 8;  // Fixed, because it sets the order of the additions.
    const double* own = tile_of(series, tile);
    const double centre = plan.folds[series].centre;
    double sum[kStrands] = {}, squares[kStrands] = {};
    std::int64_t count = 0, reached = 0;
    for (std::size_t first = 0; first < kTile; first += kStrands) {
      CALSWEEP_LANES
      for (std::size_t i = 0; i < kStrands; ++i) {
        // A mask, since compilers turn the plain condition into a branch.
        const double value = own[first + i] - centre;
        const auto term =
            same_bits<double>(same_bits<std::int64_t>(value) & -std::int64_t{exists(value)});
        sum[i] += term;
        squares[i] += term * term;
      }
    }
    for (std::size_t at = 0; at < kTile; ++at) {
      count += exists(own[at]) ? 1 : 0;
      reached += own[at] >= centre ? 1 : 0;
    }
    Moments moments = {static_cast<double>(count)};
    CALSWEEP_UNROLL
    for (std::size_t i = 0; i < kStrands; ++i) {
      moments += {0, sum[i], squares[i]};
    }
    return {moments, static_cast<double>(reached)};
  }

  /// Every lane of a warp calls this.
  template <class List = ListTileAbove>
  CALSWEEP_HOST_DEVICE void add_to_tail(std::uint32_t series, std::uint32_t side,
                                        std::uint32_t lane) const {
    const SeriesFold fold = plan.folds[series];
    TailKeeper keeper = {sums[series].tails[side],
                         values + fold.first_value + fold.kept + side * Tail::room(plan.tail_size),
                         plan.tail_size, lane};
    for (std::uint32_t tile = first_new_tile(series); tile < wave.tiles; ++tile) {
      keeper.add<List>(tile_of(series, tile), side == 0 ? 1 : -1);
    }
    warp::wait();
    if (lane == 0) sums[series].tails[side] = keeper.tail;
  }

 private:
  CALSWEEP_HOST_DEVICE static bool exists(double value) { return value >= -INFINITY; }

  [[nodiscard]] CALSWEEP_HOST_DEVICE const double* tile_of(std::uint32_t series,
                                                           std::size_t tile) const {
    return swept + (tile * plan.series_count + series) * kTile;
  }
};

}  // namespace calsweep::kernels
