// Folds a wave's series into what is kept of them. Tiles come by rising index, so no sum depends on
// how the work was divided.
#pragma once

#include <cmath>
#include <span>

#include "core/portable_math.hpp"
#include "kernels/shared/sweep_plan.hpp"

namespace calsweep::kernels {

/// The largest values so far, among a few smaller ones, in no order. They give an exact quantile.
struct Tail {
  std::uint32_t size;
  std::uint32_t trimmed;
  double floor;  ///< Once it is trimmed, no value up to this one is needed.

  /// The values that it has room for, if `needed` must stay.
  CALSWEEP_HOST_DEVICE static std::uint64_t room(std::uint64_t needed) {
    return 2 * needed + kTile;
  }
};

struct SeriesSums {
  Moments moments;
  double reached;  ///< The values that are at least the centre.
  Tail tails[2];   ///< The second holds the values negated.
};

/// What is kept of a batch's replicates. It starts as zeros.
struct Folded {
  std::span<Moments> spans;  ///< Of the residual during the pilot, then of the rate.
  std::span<double> noise;   ///< The standard deviation that each span's residual lacks.
  std::span<SeriesSums> series;
  std::span<double> values;
};

/// On the host, in vectors, which is faster than any scalar selection.
void sort_falling(std::span<double> values);

/// Moves the `count` largest values to the front, with the least of them last.
CALSWEEP_HOST_DEVICE void select_largest(double* values, std::int32_t size,
                                         [[maybe_unused]] std::int32_t count) {
#ifdef __CUDA_ARCH__
  // Hoare's selection.
  for (std::int32_t low = 0, high = size - 1; low < high;) {
    const double pivot = values[count - 1];
    std::int32_t left = low, right = high;
    while (left <= right) {
      while (values[left] > pivot) ++left;
      while (values[right] < pivot) --right;
      if (left > right) break;
      const double moved = values[left];
      values[left++] = values[right];
      values[right--] = moved;
    }
    if (right < count - 1) low = left;
    if (count - 1 < left) high = right;
  }
#else
  sort_falling({values, static_cast<std::size_t>(size)});
#endif
}

/// A thread for each span.
struct FoldSpans {
  SweepView plan;
  SweepPass pass;
  Wave wave;
  const Moments* swept;  ///< [tile][span]
  Moments* sums;
  double* noise;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t span) const {
    const std::uint64_t done = plan.panels[plan.spans[span].panel].tiles_done;
    if (pass == SweepPass::pilot && done > 0) return;
    Moments sum = sums[span];
    for (std::uint32_t tile = 0; tile < wave.tiles; ++tile) {
      if (wave.first_tile + tile >= done) sum += swept[std::size_t{tile} * plan.span_count + span];
    }
    const std::uint32_t end = wave.first_tile + wave.tiles;
    if (pass == SweepPass::pilot && (end == kPilotTiles || end * kTile >= plan.replicates)) {
      // Noise lifts the residual's variance to what calibration implies.
      const double spread =
          sum.count > 0 ? (sum.squares - sum.sum * sum.sum / sum.count) / sum.count : 0;
      const double lacking = plan.spans[span].implied_variance - (spread > 0 ? spread : 0);
      noise[span] = lacking > 0 ? sqrt(lacking) : 0;
      sum = {};
    }
    sums[span] = sum;
  }
};

/// Lists a tile's values, times `sign`, that are above `floor`. It may write a whole tile.
struct ListAbove {
  CALSWEEP_HOST_DEVICE std::uint32_t operator()(const double* tile, double sign, double floor,
                                                double* list) const {
    std::uint32_t size = 0;
    for (std::uint32_t at = 0; at < kTile; ++at) {
      // No negative zero, whose place in a sort is not fixed.
      if (sign * tile[at] > floor) list[size++] = sign * tile[at] + 0;
    }
    return size;
  }
};

/// A thread for each series.
struct FoldSeries {
  SweepView plan;
  Wave wave;
  const double* swept;  ///< [tile][series][replicate]
  SeriesSums* sums;
  double* values;

  template <class List = ListAbove>
  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t series) const {
    const SeriesFold fold = plan.folds[series];
    double* kept = values + fold.first_value;
    for (std::uint32_t tile = 0; tile < wave.tiles; ++tile) {
      if (wave.first_tile + tile < plan.panels[fold.panel].tiles_done) continue;
      const double* own = swept + (std::size_t{tile} * plan.series_count + series) * kTile;
      const std::uint32_t first = (wave.first_tile + tile) * kTile;
      for (std::uint32_t at = first; at < fold.kept && at < first + kTile; ++at) {
        kept[at] = own[at - first];
      }
      if (fold.summed != 0) add_moments(own, fold.centre, sums[series]);
      for (std::uint32_t side = 0; side < fold.tails; ++side) {
        add_to_tail<List>(own, side == 0 ? 1 : -1, sums[series].tails[side],
                          kept + fold.kept + side * Tail::room(plan.tail_size));
      }
    }
  }

 private:
  CALSWEEP_HOST_DEVICE static bool exists(double value) { return value >= -INFINITY; }

  /// Leaves out NaN.
  CALSWEEP_HOST_DEVICE static void add_moments(const double* tile, double centre,
                                               SeriesSums& sums) {
    constexpr std::size_t kStrands = 8;  // Fixed, because it sets the order of the additions.
    double sum[kStrands] = {}, squares[kStrands] = {};
    std::int64_t count = 0, reached = 0;
    for (std::size_t first = 0; first < kTile; first += kStrands) {
      CALSWEEP_LANES
      for (std::size_t i = 0; i < kStrands; ++i) {
        // A mask, since compilers turn the plain condition into a branch.
        const double value = tile[first + i] - centre;
        const auto term =
            same_bits<double>(same_bits<std::int64_t>(value) & -std::int64_t{exists(value)});
        sum[i] += term;
        squares[i] += term * term;
      }
    }
    for (std::size_t at = 0; at < kTile; ++at) {
      count += exists(tile[at]) ? 1 : 0;
      reached += tile[at] >= centre ? 1 : 0;
    }
    Moments more = {static_cast<double>(count)};
    CALSWEEP_UNROLL
    for (std::size_t i = 0; i < kStrands; ++i) {
      more += {0, sum[i], squares[i]};
    }
    sums.moments += more;
    sums.reached += static_cast<double>(reached);
  }

  template <class List>
  CALSWEEP_HOST_DEVICE void add_to_tail(const double* tile, double sign, Tail& tail,
                                        double* held) const {
    tail.size += List()(tile, sign, tail.trimmed != 0 ? tail.floor : -INFINITY, held + tail.size);
    if (tail.size < 2 * plan.tail_size) return;
    select_largest(held, tail.size, plan.tail_size);
    tail = {plan.tail_size, 1, held[plan.tail_size - 1]};
  }
};

}  // namespace calsweep::kernels
