// The CPU's hot loops, compiled for each instruction set and chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernels/row_draws.hpp"
#include "kernels/sweep_bodies.hpp"
#include "kernels/term_block.hpp"

namespace calsweep::simd {

/// The instruction set in use.
std::string target_name();
/// Those that this processor can run, best first.
std::vector<std::int64_t> targets();
/// Uses that one from now on, or with 0 the best. Nothing else may be running.
void use_target(std::int64_t target);

/// Writes a tile of weights, [cluster][replicate], aligned to a tile.
void draw_weights(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights);
/// Adds a block's terms to a tile's totals, whose replicates are in the order of `packed_place`.
void add_terms(const TermBlock& block, const std::uint8_t* weights, std::int64_t* totals);
/// Masks and shifts take every fourth byte, which is cheaper than taking them in order.
constexpr std::uint32_t packed_place(std::uint32_t replicate) {
  return replicate % 4 * (kTile / 4) + replicate / 4;
}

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

}  // namespace calsweep::simd
