#include "analyses/compare/pair_intervals.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/reliability/figures.hpp"
#include "analyses/reliability/score_interval.hpp"
#include "core/portable_math.hpp"

namespace calsweep::analyses {
namespace {

double spread_value(std::uint64_t counter) {
  return static_cast<double>(static_cast<std::int64_t>(counter)) / kernels::kSpreadOne;
}

double paired_p_value(double difference, double standard_error, double clusters) {
  return difference == 0 ? 1 : student_p_value(difference / standard_error, clusters - 1);
}

/// The variance that calibration implies, if the true chances lie between the two sides' forecasts.
/// As in Wilson's interval, each end takes the variance that would hold if it were the truth.
class ImpliedVariance {
 public:
  ImpliedVariance(const kernels::ImpliedCounters& counters, double unit)
      : surprise_(spread_value(counters.surprise) * unit),
        slope_(spread_value(counters.slope) * unit) {
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      parts_[part] = spread_value(counters.variances[part]) * unit * unit;
    }
  }

  /// For the end below the estimate (-1) or above it (1).
  [[nodiscard]] double at_end(double direction, double z) const {
    constexpr int kHalvings = 48;
    double inside = 0, outside = z * std::sqrt(parts_[0] + parts_[1] + parts_[2]);
    for (int step = 0; step < kHalvings; ++step) {
      const double reach = (inside + outside) / 2;
      (reach * reach <= z * z * if_truth_is(direction * reach) ? inside : outside) = reach;
    }
    return if_truth_is(direction * inside);
  }

 private:
  [[nodiscard]] double if_truth_is(double beyond_estimate) const {
    const double share =
        slope_ > 0 ? std::clamp((surprise_ + beyond_estimate) / slope_, 0.0, 1.0) : 0.5;
    return (1 - share) * parts_[0] + share * parts_[1] + share * (1 - share) * parts_[2];
  }

  double surprise_, slope_;
  std::array<double, 3> parts_ = {};
};

/// `unit` is the difference that a scaled term of 1 stands for.
void add_score_interval(const kernels::PairSpread& spread, std::size_t score, double unit,
                        double clusters, const Level& level, Difference& difference) {
  const double squares = spread_value(spread.squares[score]);
  const double skewness =
      squares > 0 ? spread_value(spread.cubes[score]) / (squares * std::sqrt(squares)) : 0;
  // Cornish and Fisher's percentiles of the mean.
  const double z = level.z();
  const double shift = std::clamp(skewness, -1.0, 1.0) * (z * z - 1) / 6;
  const double error = std::sqrt(squares) * unit;
  const Reach reach = {error * (z - shift), error * (z + shift), error * error};
  const ImpliedVariance implied(spread.implied[score], unit);
  const double estimate = difference.estimate;
  difference.low = score_interval(estimate, reach, clusters, implied.at_end(-1, z), level).low;
  difference.high = score_interval(estimate, reach, clusters, implied.at_end(1, z), level).high;
  // The standard error that the end nearer to zero implies, so that the two agree.
  const double inwards = estimate > 0 ? estimate - difference.low : difference.high - estimate;
  difference.p_value = paired_p_value(estimate, inwards / level.t(clusters - 1), clusters);
}

/// Noise raises an ECE: by 0.8 standard errors in a bin with no gap, and less the larger the gap.
/// This is a side's possible rise, with its gaps taken one standard error smaller.
double rise_from_noise(const PairEstimates& estimates, std::size_t side, std::uint64_t pairs,
                       const kernels::BinSpread* bins, double size_squares) {
  const std::vector<std::int64_t> residuals = estimates.residuals(side, 0);
  double rise = 0;
  for (std::uint32_t bin = 0; bin < residuals.size(); ++bin) {
    const kernels::BinSpread& spread = bins[estimates.bin_place(side, bin)];
    const double mean = mean_of_ticks(residuals[bin], pairs);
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

void hold_in_range(std::size_t measure, Difference& difference) {
  const double most = measure == 1 ? log_loss(0, true) - log_loss(0, false) : 1;
  difference.low = std::min(std::max(difference.low, -most), difference.estimate);
  difference.high = std::max(std::min(difference.high, most), difference.estimate);
}

}  // namespace

void add_intervals(const PairEstimates& estimates, std::span<const std::uint64_t> spreads,
                   const Level& level, PairFigures& figures) {
  if (figures.clusters < kLeastClusters) return;
  const kernels::PairSlice& layout = estimates.slice.layout;
  const auto& spread =
      reinterpret_cast<const kernels::PairSpread*>(&spreads[layout.first_spread])[estimates.pair];
  const kernels::PairCentre centre = estimates.centre();
  const auto unit = [&](std::size_t measure) { return centre.per_pair / centre.scales[measure]; };
  const double size_squares = spread_value(spread.size_squares);
  const double clusters = std::clamp(1 / size_squares, 2.0, static_cast<double>(figures.clusters));
  for (std::size_t score = 0; score < kernels::kScores; ++score) {
    add_score_interval(spread, score, unit(score), clusters, level, figures.differences[score]);
    hold_in_range(score, figures.differences[score]);
  }
  if (!estimates.slice.fixed_edges) return;

  constexpr std::size_t kEce = kernels::kEceMeasure;
  const auto* bins =
      reinterpret_cast<const kernels::BinSpread*>(&spreads[layout.first_bin_spread()]);
  // However alike the clusters are, one independent forecast could have come out otherwise.
  const double one_forecast =
      layout.correlation * size_squares + (1 - layout.correlation) * centre.per_pair;
  const double error = std::max(
      std::sqrt(spread_value(spread.squares[kEce])) * unit(kEce) * small_sample_factor(clusters),
      one_forecast);
  add_ece_interval(error,
                   {rise_from_noise(estimates, 0, figures.pairs, bins, size_squares),
                    rise_from_noise(estimates, 1, figures.pairs, bins, size_squares)},
                   clusters, level, figures.differences[kEce]);
  hold_in_range(kEce, figures.differences[kEce]);
}

}  // namespace calsweep::analyses
