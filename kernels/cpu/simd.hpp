// The CPU's hot loops, compiled for each instruction set and chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "kernels/cpu/term_block.hpp"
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

/// The sums of a total's recent runs with common digits, in a quarter of the cache that the total
/// takes.
struct alignas(64) PartialTotal {
  std::uint16_t even[kTile / 2];
  std::uint16_t odd[kTile / 2];
};
struct TotalState {
  std::uint16_t partial_terms;  ///< Each counted as often as its digit says.
  bool has_wide;  ///< If not, its 64-bit sums are not yet written, and stand for zeros.
};
/// A tile's totals. Each is its partial sums plus its wide ones, which most totals never need.
struct TileTotals {
  std::int64_t* wide;
  PartialTotal* partials;
  TotalState* states;
};
void add_terms(const TermBlock& block, const std::uint8_t* weights, TileTotals tile);
/// Writes those totals out in 64 bits. `out` may be their own wide sums.
void widen(TileTotals tile, IndexRange totals, std::int64_t* out);

void draw_strata(std::uint64_t seed, std::span<const Stratum> strata, std::uint32_t tile,
                 std::int64_t* totals);
void draw_noise(std::uint64_t seed, std::uint32_t bins, std::uint32_t tile, double* noise);

/// All of a panel's work on a tile. `moments` are that tile's.
void sweep_panel(const PanelTile& work, SweepPass pass, const double* draws, const double* noise,
                 Moments* moments);

/// The shared kernels that gain from wide vectors.
using VectorKernel =
    std::variant<const SumParts<SegmentOfTallies<std::uint32_t, OutcomeList::kMostTallies>>*,
                 const SumParts<WeightSumsOfTallies<std::uint32_t>>*, const FoldSpans*,
                 const FoldSeries*>;
void run(VectorKernel kernel, IndexRange threads);

}  // namespace calsweep::kernels::simd
