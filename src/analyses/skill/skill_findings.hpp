// The findings of skill, against the base rate and against a baseline, and their words.
#pragma once

#include <string>

#include "analyses/range_gap.hpp"
#include "core/result_rows.hpp"

namespace calsweep::analyses {

struct NoSkill {
  static constexpr FindingKind kKind = {"no_skill", "No better than the base rate",
                                        FindingKind::Role::answer};
  ForecastRange range;
  double brier, uncertainty, base_rate;

  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "Always saying the base rate of {} would have scored as well or better, beyond chance: a "
        "Brier score of {} against {}.",
        figure_text(base_rate), figure_text(uncertainty, 4), figure_text(brier, 4));
  }
  static std::string next_step() {
    return "Do not act on these forecasts as they are. If their auc is well above 0.5, "
           "--recalibrate may give them skill.";
  }
};

struct AgainstBaseline {
  ForecastRange range;
  SkillRow brier;

  [[nodiscard]] FindingKind kind() const {
    constexpr auto kRole = FindingKind::Role::answer;
    return brier.difference < 0 ? FindingKind{"beats_baseline", "Better than the baseline", kRole}
                                : FindingKind{"behind_baseline", "Worse than the baseline", kRole};
  }
  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "On {} forecasts the Brier score is {} and the baseline's {}, a difference of {}.",
        count_text(brier.rows), figure_text(brier.score, 4), figure_text(brier.baseline_score, 4),
        estimate_text(brier.difference, brier.low, brier.high, 4));
  }
  [[nodiscard]] std::string next_step() const {
    return brier.difference < 0 ? "Check that the baseline was as fresh as the forecast: a stale "
                                  "price is easy to beat."
                                : "Prefer the baseline to these forecasts alone. The blend in "
                                  "skill.csv says whether a mix is better.";
  }
};

struct AddsToBaseline {
  static constexpr FindingKind kKind = {"adds_to_baseline", "It adds to the baseline",
                                        FindingKind::Role::answer};
  ForecastRange range;
  SkillRow brier;

  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "The forecasts know something that the baseline lacks. The best mix of the two gives them "
        "a share of {}.",
        estimate_text(brier.blend, brier.blend_low, brier.blend_high, 2));
  }
  static std::string next_step() { return "Try that mix on later questions."; }
};

}  // namespace calsweep::analyses
