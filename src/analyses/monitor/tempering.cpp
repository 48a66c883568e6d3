#include "analyses/monitor/tempering.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/time/slice_times.hpp"

namespace calsweep::analyses {
namespace {

using kernels::square;

/// Until so many windows have passed, shocks could be there unseen. At first, the questions of a
/// window are taken to have this correlation.
constexpr double kWindowsToTell = 16, kFirstCorrelation = 0.6;
constexpr double kWindowsWithoutTimes = 24;
/// Neighbouring windows share shocks, so their differences show only half of the excess. The rest
/// of these margins is for the noise in it, since an alarm at any look counts.
constexpr double kMarginOnExcess = 4, kMarginOnRatio = 1.5;

/// Windows of uneven variance count as fewer (Kish).
double even_windows(std::span<const Payoffs> before, std::size_t window) {
  double overlaps = 0;
  for (std::size_t block = 0; block + 1 < before.size(); ++block) {
    const std::size_t first = block - std::min(block, window / 2);
    const std::size_t end = std::min(block + (window + 1) / 2, before.size() - 1);
    overlaps += (before[block + 1] - before[block])[kDirections] *
                (before[end] - before[first])[kDirections];
  }
  return square(before.back()[kDirections]) / overlaps;
}

/// How much neighbouring windows differ, over what independent clusters would give. A forecaster
/// that goes wrong moves one such difference, and a shock moves them all.
double roughness(std::span<const Payoffs> before, std::size_t window, std::size_t direction) {
  const std::size_t variance = kDirections + direction;
  const double gain_in_variance = before.back()[direction] / before.back()[variance];
  double squares = 0, variances = 0;
  for (std::size_t middle = window; middle + window < before.size(); ++middle) {
    const Payoffs change = before[middle + window] - 2 * before[middle] + before[middle - window];
    squares += square(change[direction] - gain_in_variance * change[variance]);
    variances += (before[middle + window] - before[middle - window])[variance];
  }
  return variances > 0 ? squares / variances : 1;
}

}  // namespace

std::array<double, kDirections> design_effects(std::span<const Payoffs> before, double wait,
                                               double clusters) {
  if (std::isnan(wait)) wait = static_cast<double>(before.size() - 1) / kWindowsWithoutTimes;
  const auto window = static_cast<std::size_t>(std::max(1.0, std::round(wait)));
  const double windows = even_windows(before, window);
  const double unseen = 1 + kFirstCorrelation * std::max(0.0, clusters / windows - 1) *
                                square(std::max(0.0, 1 - windows / kWindowsToTell));
  std::array<double, kDirections> effects = {unseen, unseen};
  const double freedom = std::max(1.0, windows - 1);
  for (std::size_t direction = 0; direction < kDirections; ++direction) {
    const double ratio = roughness(before, window, direction);
    if (!(ratio > 1) || chi_squared_p_value(ratio * freedom, freedom) > kShockLevel) continue;
    const double margin = std::lerp(1.0, kMarginOnExcess, std::min(1.0, 2 * wait));
    effects[direction] = std::max({unseen, 1 + margin * (ratio - 1), kMarginOnRatio * ratio});
  }
  return effects;
}

}  // namespace calsweep::analyses
