// The fold's kernels on a GPU. Only the last sum of the tiles' moments is serial, because its order
// decides its rounding.
#pragma once

#include "kernels/cuda/grid_kernels.hpp"
#include "kernels/shared/fold.hpp"

namespace calsweep::kernels::grid {

/// Those of a plan's series that need one kind of work.
struct SeriesList {
  const std::uint32_t* numbers;
  std::uint32_t size;
};

/// A thread for each tile, series and replicate.
struct KeepValues {
  FoldSeries fold;
  SeriesList kept;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, kept.size);
    const std::uint32_t series = kept.numbers[at.item];
    if (at.tile >= fold.first_new_tile(series)) fold.keep(series, at.tile, {at.lane, 1});
  }
};

/// A thread for each tile and series.
struct SumTiles {
  FoldSeries fold;
  SeriesList summed;
  TileSums* sums;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    sums[thread] = fold.tile_sums(summed.numbers[thread % summed.size], thread / summed.size);
  }
};

/// A thread for each series.
struct AddTileSums {
  FoldSeries fold;
  SeriesList summed;
  const TileSums* sums;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const std::uint32_t series = summed.numbers[thread];
    TileSums all = fold.sums[series].all;
    for (std::size_t tile = fold.first_new_tile(series); tile < fold.wave.tiles; ++tile) {
      all += sums[tile * summed.size + thread];
    }
    fold.sums[series].all = all;
  }
};

/// A warp for each tail, which is listed as twice its series plus its side.
struct FoldTails {
  FoldSeries fold;
  const std::uint32_t* tails;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const std::uint32_t tail = tails[thread / warp::kLanes];
    fold.add_to_tail(tail / 2, tail % 2, thread % warp::kLanes);
  }
};

}  // namespace calsweep::kernels::grid
