// Tests every subgroup of --search for a mean gap, and allows for how many there are.
#pragma once

#include <vector>

#include "analyses/range_gap.hpp"
#include "analyses/subgroups/subgroup_sums.hpp"
#include "analyses/time/slice_times.hpp"
#include "core/result_rows.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

struct SubgroupGap : RangeGap {
  static constexpr FindingKind kKind = {"subgroup_gap", "A subgroup has a gap",
                                        FindingKind::Role::answer};
  SubgroupRow row;
  std::size_t tested;
  bool has_open_rows;  ///< Enough to bias the resolved ones.

  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "In {}, forecasts averaged {} and came true at {}, a gap of {} over {} forecasts. That "
        "allows for the {} subgroups tested ({}).",
        row.subgroup, figure_text(mean_probability), figure_text(event_rate),
        estimate_text(gap, row.low, row.high), count_text(row.count), count_text(tested),
        p_value_statement(row.p_adjusted));
  }
  [[nodiscard]] std::string next_step() const {
    return fmt::format(
        "{}Make it a --population and check it on later questions: the worst of many looks worse "
        "than it is.",
        has_open_rows ? "Rule out open questions with --deadline. " : "");
  }
};

/// Of the whole archive, which must be the round's first slice.
class Search {
 public:
  Search(const engine::ResampledSlice& whole, const TimeCells& cells, engine::Round& round);
  /// Once the round has run: worst first, and those that were not tested last.
  [[nodiscard]] std::vector<SubgroupRow> rows(const SliceTimes& times, double confidence) const;

 private:
  const engine::ResampledSlice& whole_;
  const engine::Round& round_;
  std::vector<std::string> names_;
  SumSubgroups pass_ = {};
};

/// The first few that have a gap.
std::vector<SubgroupGap> subgroup_findings(std::span<const SubgroupRow> subgroups, const Plan& plan,
                                           bool has_open_rows);

}  // namespace calsweep::analyses
