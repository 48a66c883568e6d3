// The CPU's hot loops, compiled for each instruction set and chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "kernels/cpu/rate_schedule.hpp"
#include "kernels/cpu/term_block.hpp"
#include "kernels/cpu/tile_totals.hpp"
#include "kernels/shared/entries.hpp"
#include "kernels/shared/fold.hpp"
#include "kernels/shared/segment_kernels.hpp"
#include "kernels/shared/sweep_bodies.hpp"

namespace calsweep::kernels::simd {

/// The instruction set in use.
std::string target_name();
/// Those that this processor can run, best first.
std::vector<std::int64_t> targets();
/// Uses that one from now on, or with 0 the best. Nothing else may be running.
void use_target(std::int64_t target);

/// Writes a row of a tile's words for each cluster. `weights` is aligned to a row.
void draw_weights(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights);

void add_terms(const TermBlock& block, const std::uint8_t* weights, TileTotals tile);
/// Moves all of so many totals into their wide sums.
void widen(TileTotals tile, std::uint32_t totals);

void draw_noise(std::uint64_t seed, std::uint32_t tile, ByQuarter<float> draws);

/// All of a panel's work on a tile.
struct PanelSweep {
  PanelTile work;
  SweepPass pass;
  std::uint64_t seed;
  std::uint32_t tile;
  const Stratum* strata;  ///< The plan's, whose totals are drawn as they are needed. Or else:
  TileTotals totals;
  const TotalSums* sums;
  const RateSchedule& rates;
  /// Room for the schedule's slots, of the kind that `has_small_counts` says.
  std::variant<OutcomeCounts<std::int32_t>*, OutcomeCounts<double>*> slots;
  ByQuarter<const float> draws;
  const float* noise;
  TileMoments* moments;  ///< The tile's.
};
void sweep_panel(const PanelSweep& sweep);

/// The shared kernels that gain from wide vectors.
using VectorKernel =
    std::variant<const SumParts<SegmentOfTallies<std::uint32_t, OutcomeList::kMostTallies>>*,
                 const SumParts<WeightSumsOfTallies<std::uint32_t>>*, const FoldSpans*,
                 const FoldSeries*>;
void run(VectorKernel kernel, IndexRange threads);

}  // namespace calsweep::kernels::simd
