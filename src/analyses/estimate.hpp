// A figure with its variance, from which every interval and P-value is made.
//
// The spread that clusters show can be far too small: twenty forecasts of 0.99 that all came true
// have none. So a figure also has the variance that calibration implies, and whichever of its
// variances gives the wider interval decides. A further kind of variance is one more member here.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/distributions.hpp"

namespace calsweep::analyses {

/// With fewer, intervals and P-values are left empty.
inline constexpr std::uint64_t kLeastClusters = 10;

/// Clusters of uneven size count as fewer (Kish), but as two at least.
inline double even_clusters(double size, double size_squares) {
  return std::max(2.0, size * size / size_squares);
}

struct Estimate {
  double value = 0;
  double seen = 0;     ///< Its variance as the clusters show it,
  double freedom = 1;  ///< on so many degrees of freedom.
  double implied = 0;

  /// From the squares of the clusters' centred terms, which vary less than the figure does.
  static Estimate of_clusters(double value, double squares, double clusters, double implied) {
    return {value, std::max(0.0, squares) * clusters / (clusters - 1), clusters - 1, implied};
  }

  [[nodiscard]] double error() const { return std::sqrt(std::max(seen, implied)); }
  /// In standard errors.
  [[nodiscard]] double score() const { return value / error(); }

  /// Half the width of its interval.
  [[nodiscard]] double reach(const Level& level) const {
    return std::max(level.t(freedom) * std::sqrt(seen), level.z() * std::sqrt(implied));
  }
  [[nodiscard]] Interval interval(const Level& level) const {
    const double half = reach(level);
    return {value - half, value + half};
  }
  /// Of the test that it is 0.
  [[nodiscard]] double p_value() const {
    if (value == 0) return 1;
    return std::max(seen > 0 ? student_p_value(value / std::sqrt(seen), freedom) : 0,
                    implied > 0 ? normal_p_value(value / std::sqrt(implied)) : 0);
  }

  /// For a mean score that was made by `of_clusters`, and whose percentile interval reaches so far
  /// below and above. That is widened three ways: for the small number of clusters; by noise that
  /// lifts its variance to the implied one; and on its longer side by the two thirds of a skewed
  /// mean's shift that percentiles miss.
  [[nodiscard]] Interval skewed_interval(double below, double above, const Level& level) const {
    const double growth = (freedom + 1) / freedom;
    const double lacking = std::max(0.0, implied - seen / growth);
    const auto arm = [&](double side, double other) {
      const double skewed = side + std::max(0.0, side - other);
      return level.t(freedom) / level.z() * std::sqrt(growth) *
             std::sqrt(skewed * skewed + level.z() * level.z() * lacking);
    };
    return {value - arm(below, above), value + arm(above, below)};
  }
};

}  // namespace calsweep::analyses
