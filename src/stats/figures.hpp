// From a slice's sums and replicates to the rows of its tables. docs/methods.md has the formulas.
#pragma once

#include <vector>

#include "bootstrap/replicates.hpp"
#include "calsweep/plan.hpp"
#include "stats/rows.hpp"

namespace calsweep {

/// With fewer, a slice's score intervals and P-values are left empty.
inline constexpr std::uint64_t kLeastClusters = 10;

struct SliceFigures {
  SliceRow slice;
  std::vector<RuleRow> rules;
  std::vector<BinRow> bins;
  std::vector<HistogramRow> histogram;
};

/// Fills in `rules` and `bins`.
void describe_rules(const SliceWork& slice, const Plan& plan, SliceFigures& figures);
SliceRow describe_slice(const SliceWork& slice, const Plan& plan);
std::vector<HistogramRow> describe_histogram(const Binning& binning, const Profile& profile);

/// The share of replicates at least as far from calibration as the sample, which counts as one.
inline double replicate_p_value(const RuleReplicates& rule, RuleSeries series) {
  return (1 + rule.reached[series]) / (1 + rule.error.count);
}

}  // namespace calsweep
