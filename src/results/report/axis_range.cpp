#include "results/report/axis_range.hpp"

#include <fmt/format.h>

#include <cmath>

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

}  // namespace

std::string AxisRange::label(double value) const {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (!is_cut()) return text;
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

AxisRange fitted_range(std::span<const BinRow> bins, std::span<const HistogramRow> histogram) {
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
