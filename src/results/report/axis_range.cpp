#include "results/report/axis_range.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/rule.hpp"

namespace calsweep::results::report {
namespace {

constexpr double kHeadroom = 1.02;  ///< Keeps the farthest mark off the end of the axes.

/// How far the data reach from `end`, which is 0 or 1.
double reach_from(double end, std::span<const BinRow> bins,
                  std::span<const HistogramRow> histogram) {
  double reach = 0;
  for (const BinRow& bin : bins) {
    for (const double value : {bin.mean_probability, bin.event_rate, bin.rate_low, bin.rate_high,
                               bin.band_low, bin.band_high}) {
      reach = std::fmax(reach, kHeadroom * std::abs(value - end));
    }
  }
  for (const HistogramRow& bar : histogram) {
    if (bar.count + bar.unresolved == 0 || bar.lower == end || bar.upper == end) continue;
    reach = std::max(reach, std::abs((bar.lower + bar.upper) / 2 - end));
  }
  return reach;
}

/// The decades from 1 down to the distance, rounded up.
int decades_to(double distance) {
  constexpr int kMost = 10;
  return std::min(kMost, static_cast<int>(std::ceil(-std::log10(distance) - 1e-6)));
}

}  // namespace

double AxisRange::place(double value) const {
  if (!in_log_odds) return (value - low) / length();
  constexpr double kOutside = 0.014;
  const auto log_odds = [](double chance) { return std::log(chance / (1 - chance)); };
  return std::clamp((log_odds(value) - log_odds(low)) / (log_odds(high) - log_odds(low)), -kOutside,
                    1 + kOutside);
}

std::vector<AxisRange::Mark> AxisRange::marks() const {
  std::vector<Mark> marks;
  if (!in_log_odds) {
    for (int tenth = 0; tenth <= 10; ++tenth)
      marks.push_back({low + length() * tenth / 10, tenth % 2 == 0});
    return marks;
  }
  const int below = decades_to(low), above = decades_to(1 - high);
  // Labels grow with their decades, so many decades get few.
  const int step = (below + above) * std::max({below, above, 4}) / 48 + 1;
  for (int decade = -below; decade <= above; ++decade) {
    const double distance = decade == 0 ? 0.5 : std::pow(10.0, -std::abs(decade));
    marks.push_back({decade < 0 ? distance : 1 - distance, decade % step == 0});
  }
  return marks;
}

AxisRange log_odds_range(std::span<const BinRow> bins) {
  double from_zero = 0.1, from_one = 0.1;
  for (const BinRow& bin : bins) {
    for (const double value : {bin.lower, bin.mean_probability, bin.event_rate}) {
      if (!(value > 0 && value < 1)) continue;
      from_zero = std::min(from_zero, value);
      from_one = std::min(from_one, 1 - value);
    }
  }
  const int below = decades_to(from_zero), above = decades_to(from_one);
  return {std::pow(10.0, -below), 1 - std::pow(10.0, -above), std::max(below, above), true};
}

std::string AxisRange::label(double value) const {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (!is_cut()) return text;
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

AxisRange fitted_range(std::span<const BinRow> bins, std::span<const HistogramRow> histogram) {
  if (!bins.empty() && is_rule_for_tails(bins[0].rule)) return log_odds_range(bins);
  const double from_zero = reach_from(0, bins, histogram);
  const double from_one = reach_from(1, bins, histogram);
  const double reach = std::min(from_zero, from_one);
  if (reach == 0 || reach > kWidestCut) return {};
  double power = 1e8;
  for (int decimals = 9;; --decimals, power /= 10) {
    for (const double factor : {1, 2, 5}) {
      const double length = factor / power;
      if (length < reach) continue;
      return from_zero < from_one ? AxisRange{0, length, decimals}
                                  : AxisRange{(power - factor) / power, 1, decimals};
    }
  }
}

}  // namespace calsweep::results::report
