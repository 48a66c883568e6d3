// The findings that a slice's verdict rests on, and their words.
#pragma once

#include <cstdint>
#include <string>

#include "analyses/range_gap.hpp"
#include "core/distributions.hpp"
#include "core/result_rows.hpp"

namespace calsweep::analyses {

/// The contrast that drove the test.
struct Miscalibration : RangeGap {
  enum class Shape : std::uint8_t {
    overconfident,
    underconfident,
    leans_yes,
    leans_no,
    local
  } shape;
  double slope;
  Interval slope_interval;
  double p_adjusted;
  bool recalibrated;

  [[nodiscard]] FindingKind kind() const;
  /// It follows "the forecaster".
  [[nodiscard]] std::string phrase() const;
  [[nodiscard]] std::string evidence() const;
  [[nodiscard]] std::string next_step() const { return recalibration_step(recalibrated); }
};

struct CertainAndWrong {
  static constexpr FindingKind kKind = {"certain_and_wrong", "Certain and wrong",
                                        FindingKind::Role::verdict};
  ForecastRange range;
  std::uint64_t wrong, certain;

  [[nodiscard]] std::string phrase() const {
    return "was certain and wrong " + (wrong == 1 ? "once" : count_text(wrong) + " times");
  }
  [[nodiscard]] std::string evidence() const {
    return fmt::format("{} of {} forecasts given as exactly 0 or 1 {} wrong.", count_text(wrong),
                       count_text(certain), wrong == 1 ? "was" : "were");
  }
  static std::string next_step() {
    return "Check those outcomes, and keep forecasts away from 0 and 1: a stake sized on "
           "certainty can lose everything.";
  }
};

struct Inverted {
  static constexpr FindingKind kKind = {"inverted", "Higher forecasts come true less often",
                                        FindingKind::Role::doubt};
  ForecastRange range;
  double auc;

  [[nodiscard]] std::string evidence() const {
    return fmt::format(
        "Higher forecasts came true less often: the AUC is {}, below a half beyond chance.",
        figure_text(auc));
  }
  static std::string next_step() {
    return "Check that the probability is of the outcome that counts as 1, and not of its "
           "opposite.";
  }
};

}  // namespace calsweep::analyses
