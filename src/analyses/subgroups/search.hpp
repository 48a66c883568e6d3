// Tests every subgroup of --search for a mean gap, and allows for how many there are.
#pragma once

#include <vector>

#include "analyses/range_gap.hpp"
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

/// Of the whole archive, worst first. Those that were not tested come last. Every rank calls this.
std::vector<SubgroupRow> search_subgroups(const engine::StoredRows& rows,
                                          const engine::ResampledSlice& whole, const Plan& plan,
                                          engine::Workspace& work);

/// The first few that have a gap.
std::vector<SubgroupGap> subgroup_findings(std::span<const SubgroupRow> subgroups, const Plan& plan,
                                           bool has_open_rows);

}  // namespace calsweep::analyses
