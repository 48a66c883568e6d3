// From a slice's sums and replicates to the rows of its tables. docs/methods.md has the formulas.
#pragma once

#include <vector>

#include "calsweep/plan.hpp"
#include "core/result_rows.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

/// With fewer, a slice's score intervals and P-values are left empty.
inline constexpr std::uint64_t kLeastClusters = 10;

struct SliceFigures {
  SliceRow slice;
  std::vector<RuleRow> rules;
  std::vector<BinRow> bins;
  std::vector<HistogramRow> histogram;
};

/// Fills in `rules` and `bins`.
void describe_rules(const engine::ResampledSlice& slice, const Plan& plan, SliceFigures& figures);
SliceRow describe_slice(const engine::ResampledSlice& slice, const Plan& plan);
std::vector<HistogramRow> describe_histogram(const engine::Binning& binning,
                                             const engine::Profile& profile);

}  // namespace calsweep::analyses
