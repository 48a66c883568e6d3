// A slice's residuals, outcome less probability: their sums along each feature, and how those vary
// among clusters. docs/methods.md has the formulas.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "engine/residuals/logistic_fit.hpp"
#include "kernels/shared/residual_sums.hpp"

namespace calsweep::engine {

using kernels::kFeatures;
using kernels::kZones;

/// One of ten ranges of probability with equal shares of the variance that calibration implies.
/// Ties may leave it empty.
struct Zone {
  Tick first = 0, last = 0;
  double rows = 0;
  double weight = 0, events = 0, probability = 0;
  double share = 0;           ///< The sum of p (1 - p), each times its weight.
  double variance = 0;        ///< The same with squared weights,
  double slope_variance = 0;  ///< and that times x.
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
  kernels::ProductRows<double> products = {};
  double variance = 1;

  [[nodiscard]] double sum_of(kernels::ClusterProduct product) const {
    return products.rows[kZones][product];
  }
  /// Rho: the correlation of a cluster's residuals inside one zone, inside one primary bin, and in
  /// all.
  [[nodiscard]] double zone_correlation() const {
    return correlation(sum_of(kernels::kZonePairs), sum_of(kernels::kZoneSquares));
  }
  [[nodiscard]] double bin_correlation() const {
    return correlation(sum_of(kernels::kBinPairs), sum_of(kernels::kBinSquares));
  }
  [[nodiscard]] double cluster_correlation() const {
    return correlation(sum_of(kernels::kClusterPairs), sum_of(kernels::kClusterSquares));
  }

 private:
  static double correlation(double pairs, double squares) {
    return squares > 0 ? std::clamp(pairs / squares, 0.0, 1.0) : 1;
  }
};

}  // namespace calsweep::engine
