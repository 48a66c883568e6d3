// A slice's residuals, outcome less probability: their sums along each feature, and how those vary
// among clusters. docs/methods.md has the formulas.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "analyses/fit/logistic_fit.hpp"
#include "analyses/verdict/residual_sums.hpp"

namespace calsweep::analyses {

/// One of ten ranges of probability with equal shares of the variance that calibration implies.
/// Ties may leave it empty.
struct Zone {
  Tick first = 0, last = 0;
  double rows = 0;
  double weight = 0, events = 0, probability = 0;
  double share = 0;           ///< The sum of p (1 - p), each times its weight.
  double variance = 0;        ///< The same with squared weights,
  double slope_variance = 0;  ///< and that times x.
  /// The share and the residual of its lower half.
  double lower_share = 0, lower_residual = 0;

  [[nodiscard]] double residual() const { return events - probability; }
};

/// x: the logit less its mean, in standard deviations, and at most 4 in size.
struct SlopeFeature {
  double mean = 0;
  double deviation = 0;

  static double held_logit(double probability) {
    return logit_of(std::clamp(probability, 1e-6, 1 - 1e-6));
  }
  double operator()(double probability) const {
    return deviation > 0 ? std::clamp((held_logit(probability) - mean) / deviation, -4.0, 4.0) : 0;
  }
};

struct Fit : LogisticLine {
  /// The standard errors, were rows independent and the line true.
  double slope_error = 0, intercept_error = 0;
};

struct Residuals {
  std::array<Zone, kZones> zones;
  SlopeFeature feature;
  double slope_sum = 0;       ///< Of e x.
  double slope_variance = 0;  ///< The sum of w^2 p (1 - p) x^2.
  std::optional<Fit> fit;
  /// Those of the test are in units of `variance`, and those of the fit in its squared errors.
  ResidualProducts<kernels::Quad> products = {};
  double variance = 1;
  /// For each of the Tails' limits: how many forecasts so near 0 or 1 should be wrong.
  std::array<double, Tails::kLimits> expected_errors = {};
  double least_doubt = 1;  ///< The least distance from 0 or 1 of any forecast but those.
  /// That of the sum of squared errors less the base rate's, were rows independent.
  double skill_variance = 0;
  double zone_correlation = 1;  ///< Rho: that of a cluster's residuals inside one zone.

  [[nodiscard]] double sum_of(ClusterProduct product) const {
    return products.of_clusters[product / 4][product % 4];
  }
  [[nodiscard]] double clusters_with(std::uint32_t tail_mark) const {
    return products.tails[tail_mark / 4][tail_mark % 4];
  }
};

}  // namespace calsweep::analyses
