#include "analyses/compare/pair_intervals.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/reliability/figures.hpp"
#include "analyses/reliability/score_interval.hpp"

namespace calsweep::analyses {
namespace {

double spread_value(std::uint64_t counter) {
  return static_cast<double>(static_cast<std::int64_t>(counter)) / kernels::kSpreadOne;
}

/// `unit` is the difference that a scaled term of 1 stands for.
ScoreSpread spread_of(const kernels::PairSpread& spread, std::size_t score, double unit) {
  const kernels::ImpliedCounters& implied = spread.implied[score];
  const auto square = [&](std::uint64_t counter) { return spread_value(counter) * unit * unit; };
  return {
      square(spread.squares[score]),
      square(spread.cubes[score]) * unit,
      spread_value(implied.surprise) * unit,
      spread_value(implied.slope) * unit,
      {square(implied.variances[0]), square(implied.variances[1]), square(implied.variances[2])}};
}

/// Noise raises an ECE: by 0.8 standard errors in a bin with no gap, and less the larger the gap.
/// This is a side's possible rise, with its gaps taken one standard error smaller.
double rise_from_noise(const PairEstimates& estimates, std::size_t side,
                       const kernels::BinSpread* bins, double size_squares) {
  const std::vector<std::int64_t> residuals = estimates.residuals(side, 0);
  double rise = 0;
  for (std::uint32_t bin = 0; bin < residuals.size(); ++bin) {
    const kernels::BinSpread& spread = bins[estimates.bin_place(side, bin)];
    const double mean = static_cast<double>(residuals[bin]) / (estimates.weight() * 1e9);
    const double variance = spread_value(spread.squares) -
                            2 * mean * spread_value(spread.times_size) + mean * mean * size_squares;
    if (variance <= 0) continue;
    const double error = std::sqrt(variance);
    const double nearness = std::clamp(1.5 - std::fabs(mean) / error / 2, 0.0, 1.0);
    rise += 0.8 * error * nearness * nearness;
  }
  return rise;
}

void add_ece_interval(double error, std::array<double, 2> rise, double clusters, const Level& level,
                      Difference& difference) {
  difference.low = difference.estimate - rise[0] - level.t(clusters - 1) * error;
  difference.high = difference.estimate + rise[1] + level.t(clusters - 1) * error;
  const double beyond = std::fabs(difference.estimate) - rise[difference.estimate > 0 ? 0 : 1];
  difference.p_value = paired_p_value(std::max(0.0, beyond), error, clusters);
}

}  // namespace

void add_intervals(const PairEstimates& estimates, std::span<const std::uint64_t> spreads,
                   const Level& level, PairFigures& figures) {
  if (figures.clusters < kLeastClusters || estimates.weight() == 0) return;
  const kernels::PairSlice& layout = estimates.slice.layout;
  const auto& spread =
      reinterpret_cast<const kernels::PairSpread*>(&spreads[layout.first_spread])[estimates.pair];
  const kernels::PairCentre centre = estimates.centre();
  const auto unit = [&](std::size_t measure) { return centre.per_pair / centre.scales[measure]; };
  const double size_squares = spread_value(spread.size_squares);
  const double clusters = std::clamp(1 / size_squares, 2.0, static_cast<double>(figures.clusters));
  figures.freedom = clusters - 1;
  for (std::size_t score = 0; score < kernels::kScores; ++score) {
    Difference& own = figures.differences[score];
    own = paired_score(own.estimate, spread_of(spread, score, unit(score)), score, clusters, level);
  }
  if (!estimates.slice.fixed_edges) return;

  constexpr std::size_t kEce = kernels::kEceMeasure;
  const auto* bins =
      reinterpret_cast<const kernels::BinSpread*>(&spreads[layout.first_bin_spread()]);
  // However alike the clusters are, one independent forecast could have come out otherwise.
  const double one_forecast =
      layout.correlation * size_squares + (1 - layout.correlation) * ratio(1, figures.pairs);
  const double error = std::max(
      std::sqrt(spread_value(spread.squares[kEce])) * unit(kEce) * small_sample_factor(clusters),
      one_forecast);
  add_ece_interval(error,
                   {rise_from_noise(estimates, 0, bins, size_squares),
                    rise_from_noise(estimates, 1, bins, size_squares)},
                   clusters, level, figures.differences[kEce]);
  hold_in_range(kEce, figures.differences[kEce]);
}

}  // namespace calsweep::analyses
