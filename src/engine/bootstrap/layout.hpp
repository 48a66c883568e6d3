// Which totals a slice's replicates need, and how its bins are read from them.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "engine/binning/slice_bins.hpp"
#include "kernels/shared/row_draws.hpp"
#include "kernels/shared/sweep_plan.hpp"

namespace calsweep::engine {

inline constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

/// Segments inside one cell and one stratum. With clusters, each outcome's weight there is a total.
struct PartTotals {
  std::uint32_t no = kNone;
  std::uint32_t yes = kNone;
};

/// Every index in it counts from the slice's own first.
struct SliceLayout {
  kernels::SweepPlan plan;
  double loss_scale = 1;                    ///< Sources hold losses times this.
  std::vector<std::uint32_t> swept_rule;    ///< For each binning; kNone if it has no intervals.
  std::vector<std::int64_t> sample_totals;  ///< The totals with every weight 1.

  std::vector<kernels::Stratum> strata;  ///< By row: one for each total.

  std::vector<std::uint32_t> cell_ends;  ///< By cluster: the segment after each cell,
  std::vector<std::uint32_t> part_ends;  ///< and after each part.
  std::vector<PartTotals> parts;
};

SliceLayout lay_out_rows(const SliceBins& bins, std::uint64_t slice_hash);
/// Leaves `sample_totals` to the pass over the clusters.
SliceLayout lay_out_clusters(const SliceBins& bins);

/// The sample's scores as replicates see them: rounded, and times `loss_scale`.
struct SampleScores {
  double brier = 0;
  double log_loss = 0;
};

/// Fills in the plan's `cut_residuals`, once the sample's totals are known.
SampleScores centre_on_sample(SliceLayout& layout);

/// Adds a slice's plan to a batch's.
void append_plan(kernels::SweepPlan& batch, const kernels::SweepPlan& slice);

}  // namespace calsweep::engine
