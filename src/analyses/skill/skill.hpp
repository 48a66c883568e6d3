// The forecasts against a baseline, row by row. docs/methods.md has the formulas.
#pragma once

#include <span>

#include "analyses/skill/skill_sums.hpp"
#include "analyses/time/slice_times.hpp"
#include "core/result_rows.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

/// Of a round's slices. Each call comes after the round of the one before has run.
class Skill {
 public:
  Skill(std::span<const engine::ResampledSlice> slices, engine::Round& first);
  void add_to(engine::Round& second, const TimeCells& cells);
  /// Each slice gets a row for the Brier score, and then one for the log score.
  [[nodiscard]] Rows<SkillRow> rows(const engine::Round& second, std::span<const SliceTimes> times,
                                    double confidence) const;

 private:
  std::span<const engine::ResampledSlice> slices_;
  const engine::Round& first_;
  std::vector<PairedUnits> units_;
  std::vector<SkillCentre> centres_;
  kernels::TotalsList<SkillTotals> totals_;
  kernels::TotalsList<SkillSpread> spreads_;
  FiguresOverTime over_time_;
};

}  // namespace calsweep::analyses
