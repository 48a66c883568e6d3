#include "input/decode/scale_clues.hpp"

#include <cmath>

namespace calsweep::input {
namespace {

/// Fewer values, or events, settle nothing.
constexpr double kFewClues = 5;
constexpr double kChanceOfWrongFile = 1e-3;

}  // namespace

void ScaleClues::add(double value) {
  const auto within = [=](double low, double high) {
    return static_cast<std::uint64_t>(value > low) & static_cast<std::uint64_t>(value < high);
  };
  up_to_one += within(0, 1) + static_cast<std::uint64_t>(value == 1);
  above_one += within(1, HUGE_VAL);
  negative += within(-HUGE_VAL, 0);
  just_below_one += within(0.5, 1);
  just_above_one += within(1, 2);
}

void ScaleClues::add(std::span<const double> values, std::span<const ForecastKey> keys) {
  ScaleClues more;
  for (const double value : values) more.add(value);
  for (std::size_t row = 0; more.up_to_one > 0 && row < keys.size(); ++row) {
    if (!(values[row] < 1 && values[row] >= 0.1) || !is_resolved(keys[row])) continue;
    more.events += outcome_of(keys[row]) == Outcome::yes ? 1 : 0;
    more.hundredths_predicted += static_cast<std::uint64_t>(std::lround(100 * values[row]));
  }
  *this += more;
}

void ScaleClues::operator+=(const ScaleClues& more) {
  up_to_one += more.up_to_one;
  above_one += more.above_one;
  negative += more.negative;
  just_below_one += more.just_below_one;
  just_above_one += more.just_above_one;
  events += more.events;
  hundredths_predicted += more.hundredths_predicted;
}

bool ScaleClues::has_fractions_among_others(double one) const {
  const double predicted = static_cast<double>(hundredths_predicted) / 100;
  // Fractions would have all of those events, and the named scale one in `one`.
  if (predicted >= kFewClues)
    return one >= 10 && static_cast<double>(events) >= 2 + 0.4 * predicted;
  return one >= 10 &&
         static_cast<double>(just_below_one) >= kFewClues + 3 * static_cast<double>(just_above_one);
}

bool ScaleClues::is_fractions_beside(const ScaleClues& whole, std::size_t files) const {
  if (above_one > 0 || up_to_one == 0 || whole.above_one == 0) return false;
  const auto others = static_cast<double>(whole.up_to_one - up_to_one);
  const double share = (others + 1) / (others + static_cast<double>(whole.above_one) + 2);
  return std::pow(share, up_to_one) * static_cast<double>(files) < kChanceOfWrongFile;
}

}  // namespace calsweep::input
