// Which totals a slice's replicates need, and how its bins are read from them.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "binning/slice_bins.hpp"
#include "kernels/row_draws.hpp"
#include "kernels/sweep_plan.hpp"

namespace calsweep {

inline constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

constexpr std::int32_t millionths(Tick tick) {
  return static_cast<std::int32_t>((tick + 500) / 1000);
}

/// The totals that a cluster's forecasts in one cell add to.
struct CellTotals {
  std::uint32_t no = kNone;
  std::uint32_t yes = kNone;
  /// If the cell has many probabilities: their sum, each less `centre` millionths.
  std::uint32_t offset = kNone;
  std::int32_t centre = 0;
};

/// Every index in it counts from the slice's own first.
struct SliceLayout {
  SweepPlan plan;
  std::vector<std::uint32_t> swept_rule;    ///< For each binning; kNone if it has no intervals.
  std::vector<std::int64_t> sample_totals;  ///< The totals with every weight 1.

  std::vector<Stratum> strata;  ///< By row: one for each total.

  std::vector<std::uint32_t> cell_ends;  ///< By cluster: the segment after each cell.
  std::vector<CellTotals> cells;
  /// If cells have many probabilities: the Brier total, which the log score's follows.
  std::uint32_t score_total = kNone;
  double score_scale = 0;  ///< Those two hold losses times this.
};

SliceLayout lay_out_rows(const SliceBins& bins, std::uint64_t slice_hash);
/// Leaves `sample_totals` to the pass over the clusters.
SliceLayout lay_out_clusters(const SliceBins& bins);

/// The sample's scores as replicates see them, with their rounding.
struct SampleScores {
  double brier = 0;
  double log_loss = 0;
};

/// Fills in the plan's `cut_residuals`, once the sample's totals are known.
SampleScores centre_on_sample(SliceLayout& layout);

/// Adds a slice's plan to a batch's.
void append_plan(SweepPlan& batch, const SweepPlan& slice);

}  // namespace calsweep
