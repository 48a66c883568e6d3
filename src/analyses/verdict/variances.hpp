// How any sum of a slice's residuals varies: as its clusters show, as calibration implies, and with
// the shocks that they share. docs/methods.md has the formulas.
#pragma once

#include <array>
#include <vector>

#include "analyses/time/slice_times.hpp"
#include "analyses/verdict/residuals.hpp"

namespace calsweep::analyses {

/// A number for each zone, and last for the slope's feature.
using Features = std::array<double, kFeatures>;
using Covariance = std::array<Features, kFeatures>;

/// 1 for the zones from `first` to before `end`.
Features run_of_zones(std::uint32_t first, std::uint32_t end);
inline constexpr Features kSlopeAlone = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

double variance_along(const Covariance& covariance, const Features& weights);

/// What a slice's residuals show over time. Either both Shocks are found, or neither.
struct Shocks {
  Shock shift = {}, slope = {};
  /// Each feature's amplitude in each of the slowest waves. Empty if the shocks are borrowed.
  std::vector<Features> amplitudes = {};
  double untimed_share = 0;
  double p_value =
      1;  ///< The lesser of the shift's and the slope's, if the clusters are independent.
};

class Variances {
 public:
  Variances() = default;
  Variances(const Residuals& sums, std::uint64_t clusters);

  /// The sum of the residuals, each times its zone's weight and its x times the last weight.
  [[nodiscard]] Estimate of(const Features& weights) const;
  [[nodiscard]] Estimate of_shift() const { return of(run_of_zones(0, kZones)); }
  [[nodiscard]] Estimate of_slope() const { return of(kSlopeAlone); }

  /// For a sum of residuals whose weights average `weights` in the zones, and that would have this
  /// variance with independent clusters.
  [[nodiscard]] Shock shock_along(const Features& weights, double variance) const;
  /// The same for the forecasts between two shares of the slice's sum of p (1 - p).
  [[nodiscard]] Shock shock_between(double from, double to, double variance) const;
  /// What shocks add to the variances of the shift and the slope together.
  [[nodiscard]] double excess() const;

  Residuals residuals;
  Covariance seen = {}, implied = {};
  SliceTimes times;
  Shocks shocks;

 private:
  [[nodiscard]] Estimate if_independent(const Features& weights) const;

  double freedom_ = 1;
  double implied_for_slope_ = 0;
  double shift_variance_ = 0, slope_variance_ = 0;  ///< With independent clusters.
};

}  // namespace calsweep::analyses
