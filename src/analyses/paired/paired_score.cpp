#include "analyses/paired/paired_score.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/reliability/score_interval.hpp"
#include "core/portable_math.hpp"

namespace calsweep::analyses {
namespace {

/// As in Wilson's interval, the end below the estimate (-1) or above it (1) takes the variance that
/// would hold if it were the truth.
double implied_at_end(const ScoreSpread& spread, double direction, double z) {
  const auto if_truth_is = [&](double beyond_estimate) {
    return spread.implied_variance(
        spread.slope > 0 ? std::clamp((spread.surprise + beyond_estimate) / spread.slope, 0.0, 1.0)
                         : 0.5);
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

Difference paired_score(double estimate, const ScoreSpread& spread, std::size_t measure,
                        double clusters, const Level& level) {
  const double error = std::sqrt(spread.squares);
  const double skewness = error > 0 ? spread.cubes / (spread.squares * error) : 0;
  // Cornish and Fisher's percentiles of the mean.
  const double z = level.z();
  const double shift = std::clamp(skewness, -1.0, 1.0) * (z * z - 1) / 6;
  const Reach reach = {error * (z - shift), error * (z + shift), error * error};
  Difference difference = {
      estimate, score_interval(estimate, reach, clusters, implied_at_end(spread, -1, z), level).low,
      score_interval(estimate, reach, clusters, implied_at_end(spread, 1, z), level).high};
  // The standard error that the end nearer to zero implies, so that the two agree.
  const double inwards = estimate > 0 ? estimate - difference.low : difference.high - estimate;
  difference.p_value = paired_p_value(estimate, inwards / level.t(clusters - 1), clusters);
  hold_in_range(measure, difference);
  return difference;
}

double paired_p_value(double difference, double standard_error, double clusters) {
  return difference == 0 ? 1 : student_p_value(difference / standard_error, clusters - 1);
}

void hold_in_range(std::size_t measure, Difference& difference) {
  const double most = measure == 1 ? log_loss(0, true) - log_loss(0, false) : 1;
  difference.low = std::min(std::max(difference.low, -most), difference.estimate);
  difference.high = std::max(std::min(difference.high, most), difference.estimate);
}

}  // namespace calsweep::analyses
