#include "analyses/verdict/variances.hpp"

#include <algorithm>
#include <numeric>

namespace calsweep::analyses {
namespace {

using kernels::square;

double dot(const Features& left, const Features& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// From the products of each zone with the later features, and the slope's with itself.
Covariance covariance_of(const auto& of_zones, double of_slope, double scale) {
  Covariance products = {};
  for (std::uint32_t zone = 0; zone < kZones; ++zone) {
    for (std::uint32_t other = zone; other < kFeatures; ++other)
      products[zone][other] = products[other][zone] = scale * of_zones[zone][other / 4][other % 4];
  }
  products[kZones][kZones] = scale * of_slope;
  return products;
}

/// The sum over clusters of R+^2 + R-^2 - 2 tau R+ R-.
double slope_spreads(const Residuals& residuals, double tau) {
  return residuals.sum_of(kSpreadAboveSquare) + residuals.sum_of(kSpreadBelowSquare) -
         2 * tau * residuals.sum_of(kSpreadsProduct);
}

Covariance implied_covariance(const Residuals& residuals) {
  const double rho = residuals.zone_correlation;
  Covariance implied = covariance_of(residuals.products.implied, slope_spreads(residuals, 1),
                                     rho * residuals.variance);
  for (std::uint32_t zone = 0; zone < kZones; ++zone) {
    implied[zone][zone] += (1 - rho) * residuals.zones[zone].variance;
    implied[kZones][zone] = implied[zone][kZones] +=
        (1 - rho) * residuals.zones[zone].slope_variance;
  }
  implied[kZones][kZones] += (1 - rho) * residuals.slope_variance;
  return implied;
}

/// Tau is how a cluster's high and low forecasts err together: -1 for mirrored YES and NO rows.
double implied_slope_variance(const Residuals& residuals) {
  const double lengths = std::sqrt(residuals.sum_of(kAboveSquare) * residuals.sum_of(kBelowSquare));
  const double tau =
      lengths > 0 ? std::clamp(residuals.sum_of(kSidesProduct) / lengths, -1.0, 1.0) : 0;
  const double rho = residuals.zone_correlation;
  return (1 - rho) * residuals.slope_variance +
         rho * residuals.variance * std::max(0.0, slope_spreads(residuals, tau));
}

}  // namespace

Features run_of_zones(std::uint32_t first, std::uint32_t end) {
  Features weights = {};
  std::fill(weights.begin() + first, weights.begin() + end, 1);
  return weights;
}

double variance_along(const Covariance& covariance, const Features& weights) {
  double sum = 0;
  for (std::uint32_t row = 0; row < kFeatures; ++row) {
    if (weights[row] != 0) sum += weights[row] * dot(covariance[row], weights);
  }
  return std::max(sum, 0.0);
}

Variances::Variances(const Residuals& sums, std::uint64_t clusters)
    : residuals(sums),
      implied(implied_covariance(sums)),
      freedom_(std::max(static_cast<double>(clusters) - 1, 1.0)),
      implied_for_slope_(implied_slope_variance(sums)) {
  seen = covariance_of(sums.products.seen, sums.sum_of(kSlopeSquare),
                       (freedom_ + 1) / freedom_ * sums.variance);
  shift_variance_ = of_shift().variance_if_independent();
  slope_variance_ = of_slope().variance_if_independent();
}

Estimate Variances::if_independent(const Features& weights) const {
  double value = weights[kZones] * residuals.slope_sum;
  for (std::uint32_t zone = 0; zone < kZones; ++zone)
    value += weights[zone] * residuals.zones[zone].residual();
  return {value, variance_along(seen, weights), freedom_,
          weights == kSlopeAlone ? implied_for_slope_ : variance_along(implied, weights)};
}

Estimate Variances::of(const Features& weights) const {
  Estimate estimate = if_independent(weights);
  estimate.shock = shock_along(weights, estimate.variance_if_independent());
  return estimate;
}

double Variances::excess() const {
  return (shocks.shift.ratio - 1) * shift_variance_ + (shocks.slope.ratio - 1) * slope_variance_;
}

Shock Variances::shock_along(const Features& weights, double variance) const {
  if (!shocks.shift.is_found() || !(variance > 0)) return {};
  // Some zones may have met no shock yet, so they have at least their part in the slice's two.
  double in_shift = 0, in_slope = weights[kZones] * residuals.slope_variance;
  for (std::uint32_t zone = 0; zone < kZones; ++zone) {
    in_shift += weights[zone] * residuals.zones[zone].share / residuals.variance;
    in_slope += weights[zone] * residuals.zones[zone].slope_variance;
  }
  if (residuals.slope_variance > 0) in_slope /= residuals.slope_variance;
  const double independent = if_independent(weights).variance_if_independent();
  const double by_parts = independent +
                          square(in_shift) * (shocks.shift.ratio - 1) * shift_variance_ +
                          square(in_slope) * (shocks.slope.ratio - 1) * slope_variance_;
  double shown = independent * shocks.untimed_share;
  for (const Features& wave : shocks.amplitudes)
    shown += square(dot(wave, weights)) / shocks.shift.freedom;
  const double over_time = std::max(by_parts, shown);
  if (!(over_time > 0)) return {};

  // Only the part that is read from the waves is uncertain (Satterthwaite).
  constexpr double kMostGrowth = 1000;
  const double whole = variance + over_time - independent;
  return {whole / variance,
          shocks.shift.freedom * square(std::clamp(whole / over_time, 1.0, kMostGrowth))};
}

Shock Variances::shock_between(double from, double to, double variance) const {
  if (!shocks.shift.is_found()) return {};
  Features weights = {};
  double before = 0;
  for (std::uint32_t zone = 0; zone < kZones; ++zone) {
    const double share = residuals.zones[zone].share / residuals.variance;
    const double inside = std::min(to, before + share) - std::max(from, before);
    if (inside > 0) weights[zone] = inside / share;
    before += share;
  }
  return shock_along(weights, variance);
}

}  // namespace calsweep::analyses
