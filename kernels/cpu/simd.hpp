// The CPU's hot loops, compiled for each instruction set and chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernels/shared/row_draws.hpp"
#include "kernels/shared/segment.hpp"
#include "kernels/shared/sweep_bodies.hpp"
#include "kernels/shared/term_block.hpp"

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

/// A total's recent terms without digits, in a quarter of the cache that the total takes.
struct alignas(64) PartialTotal {
  std::uint16_t even[kTile / 2];
  std::uint16_t odd[kTile / 2];
};
/// A tile's totals, and their partial sums with the number of terms in each.
struct TileTotals {
  std::int64_t* totals;
  PartialTotal* partials;
  std::uint16_t* partial_terms;
};
void add_terms(const TermBlock& block, const std::uint8_t* weights, TileTotals tile);
/// Moves what is left of the first `totals` partial sums into the totals.
void finish_terms(std::size_t totals, TileTotals tile);

Segment sum_tallies(const std::uint32_t* positions, const Tally* tallies, std::uint32_t size,
                    Tick page_start);
void sort_falling(std::span<double> values);
void draw_strata(std::uint64_t seed, std::span<const Stratum> strata, std::uint32_t tile,
                 std::int64_t* totals);
void draw_noise(std::uint64_t seed, std::uint32_t bins, std::uint32_t tile, double* noise);

/// One panel in one tile. The pointers are to that tile's arrays.
struct PanelTask {
  const SweepPlan* plan;
  std::uint32_t panel;
  SweepPass pass;
  std::uint32_t live_lanes;
  const std::int64_t* totals;
  const double* noise;
  Prefix* scratch;
  Moments* moments;
  double* series;
};
void sweep_panel(const PanelTask& task);

}  // namespace calsweep::kernels::simd
