// Which totals a slice's replicates need, how its bins are read from them, and what is kept.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "calsweep/plan.hpp"
#include "engine/binning/slice_bins.hpp"
#include "kernels/shared/sweep_plan.hpp"

namespace calsweep::engine {

inline constexpr std::uint32_t kNotSwept = std::numeric_limits<std::uint32_t>::max();

/// Every index in it counts from the slice's own first.
struct SliceLayout {
  kernels::SweepPlan plan;
  std::vector<std::uint32_t> swept_rule;  ///< For each binning; kNotSwept if it has no intervals.
  /// For each primary span: its mean probability less that of its addends, which are rounded.
  std::vector<double> forecast_shifts;

  /// By cluster: the segment after each cell, and the probability at which each total's rows count.
  std::vector<std::uint32_t> cell_ends;
  std::vector<Tick> mean_ticks;
};

SliceLayout lay_out_rows(const SliceBins& bins, const Plan& plan, std::uint64_t slice_hash);
SliceLayout lay_out_clusters(const SliceBins& bins, const Plan& plan);

/// The most bytes that what is kept of a slice's replicates comes to.
std::uint64_t replicate_bytes(const Plan& plan, std::size_t rules, std::size_t primary_bins);

/// Adds a slice's plan to a batch's.
void append_plan(kernels::SweepPlan& batch, const kernels::SweepPlan& slice);

}  // namespace calsweep::engine
