// A slice's pairs of sides, from their sums over shared clusters to their rows.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/result_rows.hpp"
#include "engine/bootstrap/block_store.hpp"
#include "engine/bootstrap/replicates.hpp"

namespace calsweep::analyses {

/// A pair's totals: these, then for each side its count and each primary bin's residual.
enum PairTotal : std::uint32_t { kSharedTotal, kBrierTotal, kLogLossTotal, kFirstSideTotal };
/// What a total holds for a difference, and for a residual, of 1.
inline constexpr double kDifferenceScale = 0x1p24;
inline constexpr double kResidualScale = 0x1p14;
/// The same for the sums behind the estimates.
inline constexpr double kExactDifferenceScale = 0x1p52;

struct PairSums {
  Int128 shared = 0;
  std::array<Int128, 2> differences = {};  ///< Of the clusters' mean Brier and log scores.
  /// The variance that each has, if the mean of the two sides' forecasts is calibrated.
  std::array<Int128, 2> implied_variances = {};
  std::array<Int128, 2> counts = {};  ///< These two are by side.
  std::array<Int128, 2> size_squares = {};
};

struct PairReplicates {
  std::array<engine::Spread, 2> scores;  ///< Deviations of the two differences from the sample's.
  kernels::Moments ece;                  ///< The same, of the ECE's.
  std::vector<kernels::Moments> residuals;  ///< [side][bin]

  void members(auto& visit) { visit(scores[0], scores[1], ece, residuals); }
};

struct SlicePairs {
  const engine::SliceWork* slice = nullptr;
  std::vector<std::uint32_t> sides;  ///< Those with forecasts here.
  std::uint32_t bins = 0;            ///< The primary's that are not empty.
  std::uint32_t first_total = 0;

  std::vector<PairSums> sums;
  std::vector<Int128> cell_residuals;  ///< In ticks: [pair][side][cell]
  std::vector<std::int64_t> sample_totals;

  std::uint32_t next_tile = 0;
  std::vector<PairReplicates> replicates;

  [[nodiscard]] std::size_t pairs() const { return sides.size() * (sides.size() - 1) / 2; }
  [[nodiscard]] std::size_t pair_of(std::size_t first, std::size_t second) const {
    return first * (2 * sides.size() - first - 1) / 2 + second - first - 1;
  }
  [[nodiscard]] std::size_t cells() const { return slice->layout.cell_ends.size(); }
  [[nodiscard]] std::uint32_t side_total(std::uint32_t side) const {
    return kFirstSideTotal + side * (1 + bins);
  }
  [[nodiscard]] std::uint32_t totals_in_pair() const { return side_total(2); }
  [[nodiscard]] std::size_t totals() const { return pairs() * totals_in_pair(); }

  void members(auto& visit) { visit(next_tile, replicates); }
};

/// Fills in the sums and sample totals, and stores the replicates' terms.
void pass_over_pairs(const engine::StoredRows& rows, std::span<SlicePairs> slices,
                     engine::BlockStore& blocks, engine::Workspace& work);

/// `totals` are those of one tile, from the slice's first on.
void fold_pairs(SlicePairs& slice, std::uint32_t tile, const std::int64_t* totals,
                const Plan& plan);

std::vector<ComparisonRow> describe_pairs(const SlicePairs& slice,
                                          const slicing::SliceCatalog& catalog, const Plan& plan);

}  // namespace calsweep::analyses
