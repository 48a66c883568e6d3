// A figure with its variance, from which every interval and P-value is made.
//
// The spread that clusters show can be far too small: twenty forecasts of 0.99 that all came true
// have none. So a figure also has the variance that calibration implies, and whichever of its
// variances gives the wider interval decides. Shocks that clusters share multiply that variance.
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

/// What the shocks that clusters share do to one figure.
struct Shock {
  double ratio = 1;    ///< Its variance over that with independent clusters,
  double freedom = 0;  ///< on so many degrees of freedom. 0 if no shocks were found.

  [[nodiscard]] bool is_found() const { return freedom > 0; }
  /// How many times as wide it makes an interval that rests on many clusters.
  [[nodiscard]] double widening(const Level& level) const {
    return is_found() ? level.t(freedom) / level.z() * std::sqrt(ratio) : 1;
  }
};

inline Shock worse(const Shock& one, const Shock& other) {
  if (!one.is_found() || !other.is_found()) return one.is_found() ? one : other;
  return {std::max(one.ratio, other.ratio), std::min(one.freedom, other.freedom)};
}

struct Estimate {
  double value = 0;
  double seen = 0;     ///< Its variance as the clusters show it,
  double freedom = 1;  ///< on so many degrees of freedom.
  double implied = 0;
  Shock shock = {};

  /// From the squares of the clusters' centred terms, which vary less than the figure does.
  static Estimate of_clusters(double value, double squares, double clusters, double implied,
                              Shock shock = {}) {
    return {value, std::max(0.0, squares) * clusters / (clusters - 1), clusters - 1, implied,
            shock};
  }

  [[nodiscard]] double variance_if_independent() const { return std::max(seen, implied); }
  [[nodiscard]] double error() const { return std::sqrt(variance_if_independent() * shock.ratio); }
  [[nodiscard]] double least_freedom() const {
    return shock.is_found() ? std::min(freedom, shock.freedom) : freedom;
  }
  /// In standard errors.
  [[nodiscard]] double score() const { return value / error(); }

  /// Half the width of its interval.
  [[nodiscard]] double reach(const Level& level) const {
    return std::max({level.t(freedom) * std::sqrt(seen), level.z() * std::sqrt(implied),
                     shock.is_found() ? level.t(shock.freedom) * error() : 0});
  }
  [[nodiscard]] Interval interval(const Level& level) const {
    const double half = reach(level);
    return {value - half, value + half};
  }
  /// Of the test that it is 0.
  [[nodiscard]] double p_value() const {
    if (value == 0) return 1;
    return std::max(
        {seen > 0 ? student_p_value(value / std::sqrt(seen), freedom) : 0,
         implied > 0 ? normal_p_value(value / std::sqrt(implied)) : 0,
         shock.is_found() && error() > 0 ? student_p_value(score(), shock.freedom) : 0});
  }

  /// For a mean score that was made by `of_clusters`, and whose percentile interval reaches so far
  /// below and above. That is widened three ways: for few clusters and for shocks; by noise that
  /// lifts its variance to the implied one; and on its longer side by the two thirds of a skewed
  /// mean's shift that percentiles miss.
  [[nodiscard]] Interval skewed_interval(double below, double above, const Level& level) const {
    const double growth = (freedom + 1) / freedom;
    const double lacking = std::max(0.0, implied - seen / growth);
    const auto arm = [&](double side, double other) {
      const double skewed = side + std::max(0.0, side - other);
      return level.t(least_freedom()) / level.z() * std::sqrt(growth * shock.ratio) *
             std::sqrt(skewed * skewed + level.z() * level.z() * lacking);
    };
    return {value - arm(below, above), value + arm(above, below)};
  }
};

}  // namespace calsweep::analyses
