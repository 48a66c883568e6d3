#include "analyses/compare/head_start.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/mean_scores.hpp"

namespace calsweep::analyses {
namespace {

using Totals = HeadStartTotals;
using kernels::square;

constexpr double kLeastScore = 3;
constexpr double kLeastShareOfError = 0.1;
/// The gain is not quite a line, so this share of it stays in doubt however much data there is.
constexpr double kCurvature = 0.08;

}  // namespace

HeadStart::HeadStart(const Totals& totals, const PairedScores& scores, PairedUnits units,
                     const engine::Profile& slice)
    : likely_slopes(mean_scores(slice)) {
  const double mass = scores.mass() * units.per_mass;
  line.mean = mean = totals.sums[Totals::kHeadStart] / mass;
  matters = square(mean * mass) > square(kLeastScore) * totals.squares[Totals::kHeadStart] &&
            std::abs(mean) * likely_slopes[0] > kLeastShareOfError * scores.rough_error(0);
  const double variance = totals.sums[Totals::kSquare] / mass - square(mean);
  for (std::size_t score = 0; score < kScores; ++score) {
    line.differences[score] = scores.difference(score);
    const double covariance = totals.sums[Totals::kProducts + score] / Totals::kProductUnit / mass -
                              mean * scores.difference(score);
    const double most = HeadStartLine::kMostSlopes[score];
    line.slopes[score] = variance > 0 ? std::clamp(covariance / variance, -most, most) : 0;
  }
}

/// If head starts are all alike, the data say nothing of the slope. So its estimate is weighed
/// against a normal prior around 0, and what is not known of it widens the interval.
Estimate HeadStart::gain(std::size_t score, const Totals& about_line) const {
  const double prior = square(likely_slopes[score]);
  const double information = square(about_line.sums[Totals::kSquare] * Totals::kProductUnit);
  const double noise = about_line.squares[Totals::kProducts + score];
  const double trust = information * prior > 0 ? 1 / (1 + noise / (information * prior)) : 0;
  const double gain = mean * trust * line.slopes[score];
  return {gain, square(mean) * (1 - trust) * prior + square(kCurvature * gain)};
}

}  // namespace calsweep::analyses
