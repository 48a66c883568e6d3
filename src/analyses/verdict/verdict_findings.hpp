// The findings that a slice's verdict rests on, and their words.
#pragma once

#include <cstdint>
#include <string>

#include "analyses/range_gap.hpp"
#include "analyses/verdict/tail_test.hpp"
#include "core/distributions.hpp"
#include "core/result_rows.hpp"

namespace calsweep::analyses {

/// The shape that explains the gap best.
struct Miscalibration : RangeGap {
  enum class Shape : std::uint8_t {
    overconfident,
    underconfident,
    leans_yes,
    leans_no,
    local
  } shape;
  /// False if a fault of confidence rests on a mean gap, since most forecasts are on one side.
  bool is_slope;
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

struct ConfidentErrors {
  static constexpr FindingKind kKind = {"confident_errors", "Too often wrong when sure",
                                        FindingKind::Role::verdict};
  ForecastRange range;
  TailTest test;
  double p_adjusted;
  bool clustered;

  static std::string phrase() { return "is too often wrong when sure"; }
  [[nodiscard]] std::string evidence() const;
  static std::string next_step() {
    return "Check those outcomes, and size no stake on odds so long until the tails are mended.";
  }
};

struct CertainAndWrong {
  static constexpr FindingKind kKind = {"certain_and_wrong", "Certain and wrong"};
  ForecastRange range;
  std::uint64_t wrong, certain;

  [[nodiscard]] std::string evidence() const {
    return fmt::format("{} of {} forecasts given as exactly 0 or 1 {} wrong.", count_text(wrong),
                       count_text(certain), wrong == 1 ? "was" : "were");
  }
  static std::string next_step() {
    return "Check those outcomes, and keep forecasts away from 0 and 1: a stake sized on "
           "certainty can lose everything.";
  }
};

/// Shocks that clusters share: either they were found and allowed for, or they could not be seen.
struct DependentClusters {
  ForecastRange range;
  bool are_all_open_together;
  double gap_widening, slope_widening;  ///< 1 if none were found.

  [[nodiscard]] FindingKind kind() const {
    using enum FindingKind::Role;
    return {"dependent_clusters", "Questions move together in time",
            are_all_open_together ? doubt : allowance};
  }
  [[nodiscard]] std::string evidence() const;
  [[nodiscard]] std::string next_step() const;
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

/// A forecaster that is never on the wrong side, and yet claims doubt, has seen the outcomes.
struct Separated {
  static constexpr FindingKind kKind = {"separated", "The forecasts separate every outcome",
                                        FindingKind::Role::doubt};
  ForecastRange range;

  static std::string evidence() {
    return "The forecasts separate every outcome: each event got a higher one than any non-event.";
  }
  static std::string next_step() {
    return "Check that the outcomes did not leak into the forecasts. Until then, recalibrate "
           "nothing.";
  }
};

}  // namespace calsweep::analyses
