// From a slice's sums and replicates to the rows of its tables. docs/methods.md has the formulas.
#pragma once

#include <vector>

#include "analyses/verdict/verdict.hpp"
#include "calsweep/plan.hpp"
#include "core/result_rows.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

struct SliceFigures {
  SliceRow slice;
  Verdict verdict;
  std::vector<RuleRow> rules;
  std::vector<BinRow> bins;
  std::vector<HistogramRow> histogram;
};

/// Fills in `rules` and `bins`.
void describe_rules(const engine::ResampledSlice& slice, const Variances& variances,
                    const Plan& plan, int threads, SliceFigures& figures);
void describe_slice(const engine::ResampledSlice& slice, const Variances& variances,
                    const Plan& plan, SliceRow& row);
std::vector<HistogramRow> describe_histogram(const engine::Binning& binning,
                                             const engine::Profile& profile);

}  // namespace calsweep::analyses
