#include "analyses/edge/edge.hpp"

#include <algorithm>

#include "analyses/gaps/mean_gap.hpp"
#include "analyses/multiplicity.hpp"

namespace calsweep::analyses {

Edges::Edges(std::span<const engine::ResampledSlice> slices, const Plan& plan,
             const TimeCells& cells, engine::Round& round)
    : slices_(slices), plan_(plan), round_(round) {
  for (const engine::ResampledSlice& slice : slices)
    units_.push_back(gap_units(*slice.bins.profile));
  pass_ = {pass_over_gaps(slices.size() * SumEdges::kPartsInSlice, cells, round),
           round.input(units_), slices[0].bins.binnings[0].rule->left_closed ? 1 : 0};
  round.steps.add(pass_, 2);
}

std::vector<EdgeRow> Edges::describe(std::size_t at, const SliceTimes& times, SliceRow& row) const {
  const Level level(1 - plan_.confidence);
  const engine::Support& support = slices_[at].support;
  const auto edge_in = [&](std::size_t part, double correlation) {
    return MeanGap(pass_, at * SumEdges::kPartsInSlice + part, round_, units_[at], correlation,
                   times);
  };
  const auto ends_of = [&](const MeanGap& edge) {
    const Interval ends = edge.interval(level);
    return Interval{std::max(ends.low, -1.0), std::min(ends.high, 1.0)};
  };

  const MeanGap whole = edge_in(kEdgeBins, support.cluster_correlation);
  row.claimed_edge = whole.mean_mark;
  row.observed_edge = whole.gap.value;
  row.observed_edge_low = ends_of(whole).low;
  row.observed_edge_high = ends_of(whole).high;
  if (whole.can_be_tested) {
    row.edge_p_adjusted = ten_digits(std::min(
        1.0, whole.gap.p_value() *
                 multiplicity(slices_[at].index, round_.batch.rows.catalog.slices.size())));
  }

  std::vector<EdgeRow> bins;
  for (std::int32_t bin = 0; bin < kEdgeBins; ++bin) {
    const MeanGap own = edge_in(bin, std::max(support.correlation, support.cluster_correlation));
    const bool is_sparse = own.even_clusters + 1e-6 < static_cast<double>(plan_.min_support);
    bins.push_back({end_of_edge_bin(bin) / 1e9, end_of_edge_bin(bin + 1) / 1e9, own.rows,
                    own.clusters, own.mean_mark, own.gap.value, ends_of(own).low, ends_of(own).high,
                    own.rows == 0 ? "empty"
                    : is_sparse   ? "sparse"
                                  : "ok"});
  }
  return bins;
}

}  // namespace calsweep::analyses
