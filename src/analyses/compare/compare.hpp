// Paired comparisons between the values of a column.
#pragma once

#include <optional>
#include <span>

#include "analyses/compare/pair_estimates.hpp"
#include "core/result_rows.hpp"
#include "engine/clusters/cells.hpp"

namespace calsweep::analyses {

struct Comparisons {
  Rows<ComparisonRow> pairs;
  Rows<LeaderboardRow> leaderboard;
};

/// Of a round's slices. Each call comes after the round of the one before has run.
class Comparer {
 public:
  Comparer(std::span<const engine::ResampledSlice> slices, const Plan& plan,
           const TimeCells& time_cells, runtime::Checkpoint& checkpoint, engine::Workspace& work,
           engine::Round& first);
  void add_to(engine::Round& second);
  [[nodiscard]] Comparisons rows(const engine::Round& second, std::span<const SliceTimes> times);

 private:
  void lay_out(engine::Round& first);
  /// Returns the steps that take the table of sides.
  engine::Steps<SideTable>& add_sides(engine::Round& round) const;
  /// Calls `visit(slice, estimates)` for each pair that is counted, from many threads at once.
  void for_each_pair(const std::function<void(std::size_t, const PairEstimates&)>& visit) const;

  const Plan& plan_;
  const TimeCells& time_cells_;
  runtime::Checkpoint& checkpoint_;
  engine::Workspace& work_;
  const engine::Round& first_;
  std::vector<ComparedSlice> slices_;
  std::vector<std::vector<PairFigures>> figures_;

  /// The slices that have two sides with any weight, and are in no checkpoint.
  std::vector<std::size_t> counted_;
  std::vector<slicing::Slice> counted_slices_;
  std::optional<engine::Batch> batch_;
  engine::Cells cells_;
  SideLists lists_ = {};
  std::uint32_t pairs_ = 0, bins_ = 0, most_sides_ = 0;
  kernels::TotalsList<PairTotals> totals_;
  kernels::TotalsList<std::uint64_t> residuals_;
  kernels::TotalsList<PairedSpread> spreads_;
  kernels::TotalsList<kernels::Exact<double>> bin_squares_;
  FiguresOverTime over_time_;
  /// Those of the two rounds. The first is empty without times, and the second unless some pair's
  /// head start is taken out.
  kernels::TotalsList<HeadStartTotals> head_start_means_, head_start_spreads_;
  std::vector<HeadStart> head_starts_;  ///< By pair.
};

}  // namespace calsweep::analyses
