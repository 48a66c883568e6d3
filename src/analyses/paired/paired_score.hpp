// The interval and the P-value of a mean difference of scores, from sums over clusters.
// docs/methods.md has the formulas.
#pragma once

#include <array>
#include <cstddef>

#include "analyses/estimate.hpp"
#include "analyses/paired/paired_sums.hpp"
#include "analyses/time/slice_times.hpp"
#include "engine/binning/profile.hpp"

namespace calsweep::analyses {

struct Difference {
  double estimate = kNoValue, low = kNoValue, high = kNoValue, p_value = kNoValue;
};

PairedUnits paired_units(const engine::Profile& profile);

/// In the unit of the mean difference. If the true chances lie a share l of the way from the first
/// side's forecasts to the second's, that has the mean (estimate - surprise + l slope).
struct ScoreSpread {
  double squares, cubes;  ///< Of the clusters' terms.
  double surprise, slope;
  std::array<double, 3> variances;
  double clusters;  ///< As if they were even.
  Shock shock = {};

  [[nodiscard]] double freedom() const {
    return Estimate{.freedom = clusters - 1, .shock = shock}.least_freedom();
  }
  /// Of an interval, by the shock.
  [[nodiscard]] double widening(const Level& level) const {
    return level.t(freedom()) / level.t(clusters - 1) * std::sqrt(shock.ratio);
  }
  /// The share at which the mean difference would be the estimate plus `beyond`.
  [[nodiscard]] double share_at(double beyond) const {
    return slope > 0 ? std::clamp((surprise + beyond) / slope, 0.0, 1.0) : 0.5;
  }
  /// What calibration implies at that share.
  [[nodiscard]] double implied_variance(double share) const {
    return (1 - share) * variances[0] + share * variances[1] + share * (1 - share) * variances[2];
  }
};

/// Reads the first round's sums over so many pairs of rows.
class PairedScores {
 public:
  PairedScores(const PairedTotals& totals, PairedUnits units, std::uint64_t pairs);

  [[nodiscard]] double mass() const { return totals_.surprise[2] / units_.per_mass; }
  /// It and the rest need a mass above 0.
  [[nodiscard]] double difference(std::size_t score) const {
    return totals_.moved[kScores + score] / totals_.surprise[2];
  }
  /// No less than its standard error, were the pairs independent.
  [[nodiscard]] double rough_error(std::size_t score) const {
    return std::sqrt(squares(totals_.moved_squares, kScores + score)) / mass();
  }
  [[nodiscard]] const PairedCentre& centre() const { return centre_; }
  /// `correlation` is that of the residuals inside a cluster, and `over_time` has the clusters'
  /// `timed_figures`.
  [[nodiscard]] ScoreSpread spread(std::size_t score, const PairedSpread& sums, double correlation,
                                   const TimedFigures& over_time) const;

 private:
  /// The sum over the pairs of their squared terms, each times its mass.
  [[nodiscard]] double squares(const kernels::Exact<kernels::Quad>& sums, std::size_t lane) const;

  const PairedTotals& totals_;
  PairedUnits units_;
  double pairs_;
  PairedCentre centre_;
};

/// Measure 1 is the log score, and the others lie within 1 of 0.
Difference paired_score(double estimate, const ScoreSpread& spread, std::size_t measure,
                        const Level& level);
void hold_in_range(std::size_t measure, Difference& difference);

}  // namespace calsweep::analyses
