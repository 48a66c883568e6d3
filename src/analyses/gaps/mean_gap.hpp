// The mean of y - p over a set of rows: a subgroup, a span of time, or the forecasts with an edge.
#pragma once

#include "analyses/gaps/gap_sums.hpp"
#include "analyses/time/slice_times.hpp"
#include "engine/binning/profile.hpp"

namespace calsweep::analyses {

GapUnits gap_units(const engine::Profile& profile);

/// With totals for so many parts.
PassOverGaps pass_over_gaps(std::size_t parts, const TimeCells& cells, engine::Round& round);

struct MeanGap {
  /// `correlation` is that of the residuals inside a cluster.
  MeanGap(const GapTotals& totals, GapUnits units, double correlation);
  /// Of a part of a pass that has run, with the shocks that it shows.
  MeanGap(const PassOverGaps& pass, std::size_t part, const engine::Round& round, GapUnits units,
          double correlation, const SliceTimes& times);

  /// Empty unless it can be tested.
  [[nodiscard]] Interval interval(const Level& level) const;

  std::int64_t rows, clusters;
  double mass;
  double mean_mark;
  double even_clusters = 0;
  double variance_of_rows = 0;  ///< Were they independent.
  Estimate gap;
  bool can_be_tested = false;
};

}  // namespace calsweep::analyses
