#include "analyses/verdict/verdict_findings.hpp"

#include <array>
#include <cmath>

namespace calsweep::analyses {

FindingKind Miscalibration::kind() const {
  constexpr auto kRole = FindingKind::Role::verdict;
  constexpr std::array<FindingKind, 5> kKinds = {{{"overconfident", "Overconfident", kRole},
                                                  {"underconfident", "Underconfident", kRole},
                                                  {"leans_yes", "Leans YES", kRole},
                                                  {"leans_no", "Leans NO", kRole},
                                                  {"local_gap", "A gap in one range", kRole}}};
  return kKinds[static_cast<std::size_t>(shape)];
}

std::string Miscalibration::phrase() const {
  const char* side = gap > 0 ? "low" : "high";
  switch (shape) {
    case Shape::overconfident:
      return is_slope ? "is overconfident"
                      : fmt::format("is overconfident (too {} on average)", side);
    case Shape::underconfident:
      return is_slope ? "is underconfident"
                      : fmt::format("is underconfident (too {} on average)", side);
    case Shape::leans_yes:
      return "leans YES";
    case Shape::leans_no:
      return "leans NO";
    default:
      return fmt::format("is too {} {}", side,
                         range.lower == range.upper
                             ? "at " + tick_text(range.lower)
                             : fmt::format("from {} to {}", figure_text(range.from(), 2),
                                           figure_text(range.to(), 2)));
  }
}

std::string Miscalibration::evidence() const {
  const std::string test = fmt::format(" The verdict's {}.", p_value_statement(p_adjusted));
  if (shape != Shape::overconfident && shape != Shape::underconfident) return text() + test;
  if (!is_slope) {
    return fmt::format("{} They claim {} certainty than they have.{}", text(),
                       shape == Shape::overconfident ? "more" : "less", test);
  }
  const std::string meaning = shape == Shape::overconfident
                                  ? "High forecasts are too high, and low ones too low"
                                  : "High forecasts are too low, and low ones too high";
  if (std::isnan(slope)) return meaning + "." + test;
  return fmt::format("{}: the slope is {}, where 1 is calibrated.{}", meaning,
                     estimate_text(slope, slope_interval.low, slope_interval.high, 2), test);
}

std::string ConfidentErrors::evidence() const {
  const std::string wrong = count_text(std::llround(test.wrong));
  return fmt::format(
      "Forecasts {} were wrong {}, where {} {:.2g}. The verdict's {}.",
      test.doubt > 0 ? "within " + tick_text(std::lround(test.doubt * kTicksInOne)) + " of 0 or 1"
                     : "of exactly 0 or 1",
      wrong == "1" ? "once"
      : clustered  ? "in " + wrong + " clusters"
                   : wrong + " times",
      test.doubt > 0 ? "they claimed" : "rounding would explain", test.expected,
      p_value_statement(p_adjusted));
}

std::string DependentClusters::evidence() const {
  std::string allowed = fmt::format(
      "Shared shocks make the mean gap's interval {:.1f} times as wide, and the slope's {:.1f}. "
      "Questions that are close in time err together.",
      gap_widening, slope_widening);
  if (!are_all_open_together) return allowed;
  return "Most questions were open at the same time, so one surprise that they shared would look "
         "just like a gap." +
         (gap_widening > 1 ? " " + allowed : "");
}

std::string DependentClusters::next_step() const {
  return are_all_open_together
             ? "If one event moved many of them, check the gap on questions of another time."
             : "A longer time will tell more than more questions at once. If the forecaster itself "
               "changed, --period shows when.";
}

}  // namespace calsweep::analyses
