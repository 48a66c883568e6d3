#include "analyses/paired/paired_score.hpp"

#include <algorithm>
#include <cmath>

#include "core/portable_math.hpp"

namespace calsweep::analyses {
namespace {

/// As in Wilson's interval, the end below the estimate (-1) or above it (1) takes the variance that
/// would hold if it were the truth.
double implied_at_end(const ScoreSpread& spread, double direction, double z) {
  const auto if_truth_is = [&](double beyond_estimate) {
    return spread.implied_variance(spread.share_at(beyond_estimate));
  };
  constexpr int kHalvings = 48;
  double inside = 0;
  double outside = z * std::sqrt(spread.variances[0] + spread.variances[1] + spread.variances[2]);
  for (int step = 0; step < kHalvings; ++step) {
    const double reach = (inside + outside) / 2;
    (reach * reach <= z * z * if_truth_is(direction * reach) ? inside : outside) = reach;
  }
  return if_truth_is(direction * inside);
}

}  // namespace

PairedUnits paired_units(const engine::Profile& profile) {
  const double mass_squares =
      profile.weight_squares(0, profile.size()).all() / kernels::square(profile.weight(1));
  return {kernels::unit_below_one(static_cast<double>(profile.whole().mass())) / 32,
          kernels::unit_below_one(mass_squares)};
}

/// By Cauchy and Schwarz, the sizes of n terms add up to at most the root of n times their squares.
PairedScores::PairedScores(const PairedTotals& totals, PairedUnits units, std::uint64_t pairs)
    : totals_(totals), units_(units), pairs_(static_cast<double>(pairs)) {
  if (!(mass() > 0)) return;
  centre_.per_mass = 1 / mass();
  centre_.moved_mean = kernels::Quad::of(0, 0, difference(0), difference(1));
  for (std::size_t lane = 0; lane < 4; ++lane) {
    centre_.implied_scale.lanes[lane] =
        kernels::unit_below_one(std::sqrt(pairs_ * squares(totals.implied_squares, lane)));
    centre_.moved_scale.lanes[lane] =
        kernels::unit_below_one(std::sqrt(pairs_ * squares(totals.moved_squares, lane)) +
                                std::abs(centre_.moved_mean[lane]) * mass());
  }
}

double PairedScores::squares(const kernels::Exact<kernels::Quad>& sums, std::size_t lane) const {
  // A square can be too small to be counted. Unless the sides say the same, each may have been.
  const bool differ = totals_.moved[1] != 0 || totals_.moved[kScores + 1] != 0;
  return (sums[lane] + (differ ? pairs_ * kernels::Exact<double>::kResolution : 0)) /
         (units_.per_square * PairedUnits::per_squared_term()[lane]);
}

ScoreSpread PairedScores::spread(std::size_t score, const PairedSpread& sums, double correlation,
                                 const TimedFigures& over_time) const {
  using kernels::square;
  const auto implied = [&](double of_pairs, double of_clusters, double scale) {
    return std::lerp(of_pairs, of_clusters / square(scale), correlation) / square(mass());
  };
  const auto of_side = [&](std::size_t lane) {
    return implied(squares(totals_.implied_squares, lane), sums.implied[lane],
                   centre_.implied_scale[lane]);
  };
  const double unit = 1 / (centre_.moved_scale[kScores + score] * mass());
  ScoreSpread spread = {sums.moved[kScores + score] * square(unit),
                        sums.others[kScores + score] * square(unit) * unit,
                        totals_.surprise[score] / totals_.surprise[2],
                        totals_.moved[score] / totals_.surprise[2],
                        {of_side(score), of_side(kScores + score),
                         implied(squares(totals_.moved_squares, score), sums.moved[score],
                                 centre_.moved_scale[score])},
                        even_clusters(1, sums.others[0])};
  const Estimate estimate = Estimate::of_clusters(0, spread.squares, spread.clusters,
                                                  spread.implied_variance(spread.share_at(0)));
  spread.shock = over_time.shock(score, estimate.variance_if_independent(), unit);
  return spread;
}

Difference paired_score(double estimate, const ScoreSpread& spread, std::size_t measure,
                        const Level& level) {
  const double error = std::sqrt(spread.squares);
  const double skewness = error > 0 ? spread.cubes / (spread.squares * error) : 0;
  // Cornish and Fisher's percentiles of the mean.
  const double z = level.z();
  const double shift = std::clamp(skewness, -1.0, 1.0) * (z * z - 1) / 6;
  const auto interval_for_end = [&](double direction) {
    return Estimate::of_clusters(estimate, spread.squares, spread.clusters,
                                 implied_at_end(spread, direction, z), spread.shock)
        .skewed_interval(error * (z - shift), error * (z + shift), level);
  };
  Difference difference = {estimate, interval_for_end(-1).low, interval_for_end(1).high};
  // The standard error that the end nearer to zero implies, so that the two agree.
  const double inwards = estimate > 0 ? estimate - difference.low : difference.high - estimate;
  const double freedom = spread.freedom();
  difference.p_value =
      Estimate{estimate, kernels::square(inwards / level.t(freedom)), freedom}.p_value();
  hold_in_range(measure, difference);
  return difference;
}

void hold_in_range(std::size_t measure, Difference& difference) {
  const double most = measure == 1 ? log_loss(0, true) - log_loss(0, false) : 1;
  difference.low = std::min(std::max(difference.low, -most), difference.estimate);
  difference.high = std::max(std::min(difference.high, most), difference.estimate);
}

}  // namespace calsweep::analyses
