// The interval and the P-value of a mean difference of scores, from sums over clusters.
// docs/methods.md has the formulas.
#pragma once

#include <array>
#include <cstddef>

#include "core/distributions.hpp"
#include "core/ratios.hpp"

namespace calsweep::analyses {

struct Difference {
  double estimate = kNoValue, low = kNoValue, high = kNoValue, p_value = kNoValue;
};

/// In the unit of the mean difference. The last three are as in kernels::ImpliedCounters.
struct ScoreSpread {
  double squares, cubes;  ///< Of the clusters' terms.
  double surprise, slope;
  std::array<double, 3> variances;

  /// What calibration implies, if the true chances lie this share of the way from the first side's
  /// forecasts to the second's.
  [[nodiscard]] double implied_variance(double share) const {
    return (1 - share) * variances[0] + share * variances[1] + share * (1 - share) * variances[2];
  }
};

/// `clusters` may be an effective number. Measure 1 is the log score, and the others lie within 1
/// of 0.
Difference paired_score(double estimate, const ScoreSpread& spread, std::size_t measure,
                        double clusters, const Level& level);

double paired_p_value(double difference, double standard_error, double clusters);
void hold_in_range(std::size_t measure, Difference& difference);

}  // namespace calsweep::analyses
