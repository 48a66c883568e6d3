// Intervals for a mean score, or a mean difference of scores.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/distributions.hpp"

namespace calsweep::analyses {

/// Replicates of a mean over G clusters vary less than the mean does, by (G - 1) / G.
inline double small_sample_factor(double clusters) { return std::sqrt(clusters / (clusters - 1)); }

/// How far an estimate's percentile interval goes to each side, and its variance.
struct Reach {
  double below, above, variance;
};

/// The percentile interval, widened three ways: by t / z, by
/// noise that lifts their variance to at least `least_variance`, and on its longer side by the two
/// thirds of a skewed mean's shift that percentiles miss. `clusters` may be an effective number.
inline Interval score_interval(double estimate, Reach percentiles, double clusters,
                               double least_variance, const Level& level) {
  const double lacking = std::max(0.0, least_variance - percentiles.variance);
  clusters = std::max(clusters, 2.0);
  const double widening = level.t(clusters - 1) / level.z() * small_sample_factor(clusters);
  const auto [below, above, variance] = percentiles;
  const auto reach = [&](double side, double other) {
    const double skewed = side + std::max(0.0, side - other);
    return widening * std::sqrt(skewed * skewed + level.z() * level.z() * lacking);
  };
  return {estimate - reach(below, above), estimate + reach(above, below)};
}

}  // namespace calsweep::analyses
