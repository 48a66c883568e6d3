// The edge that forecasts claim over a baseline, and the edge that they show.
#pragma once

#include <span>

#include "analyses/edge/edge_sums.hpp"
#include "analyses/time/slice_times.hpp"
#include "core/result_rows.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

/// Of a round's slices. `describe` comes after it has run.
class Edges {
 public:
  Edges(std::span<const engine::ResampledSlice> slices, const Plan& plan, const TimeCells& cells,
        engine::Round& round);

  /// Fills in the edge's columns of the row of the slice at this place, and gives its bins.
  std::vector<EdgeRow> describe(std::size_t at, const SliceTimes& times, SliceRow& row) const;

 private:
  std::span<const engine::ResampledSlice> slices_;
  const Plan& plan_;
  const engine::Round& round_;
  std::vector<GapUnits> units_;
  SumEdges pass_ = {};
};

}  // namespace calsweep::analyses
