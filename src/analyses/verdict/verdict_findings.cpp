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
  switch (shape) {
    case Shape::overconfident:
      return "is overconfident";
    case Shape::underconfident:
      return "is underconfident";
    case Shape::leans_yes:
      return "leans YES";
    case Shape::leans_no:
      return "leans NO";
    default:
      return fmt::format("is too {} {}", gap > 0 ? "low" : "high",
                         range.lower == range.upper
                             ? "at " + tick_text(range.lower)
                             : fmt::format("from {} to {}", figure_text(range.from(), 2),
                                           figure_text(range.to(), 2)));
  }
}

std::string Miscalibration::evidence() const {
  const std::string test = fmt::format(" The verdict's {}.", p_value_statement(p_adjusted));
  if (shape != Shape::overconfident && shape != Shape::underconfident) return text() + test;
  const std::string meaning = shape == Shape::overconfident
                                  ? "High forecasts are too high, and low ones too low"
                                  : "High forecasts are too low, and low ones too high";
  if (std::isnan(slope)) return meaning + "." + test;
  return fmt::format("{}: the slope is {}, where 1 is calibrated.{}", meaning,
                     estimate_text(slope, slope_interval.low, slope_interval.high, 2), test);
}

}  // namespace calsweep::analyses
