#include "analyses/recalibration/held_out_scores.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "analyses/estimate.hpp"

namespace calsweep::analyses {

HeldOutScores::HeldOutScores(std::span<const HeldOutTotals> groups,
                             std::span<const kernels::Exact<double>> residuals)
    : bins_(residuals.size() / groups.size() / kVersions) {
  for (std::size_t at = 0; at < groups.size(); ++at) {
    const Int128 mass = groups[at].squared_errors.lane(kVersions).whole();
    if (mass == 0) continue;
    Sums& sums = groups_.emplace_back(1, mass);
    for (std::size_t version = 0; version < kVersions; ++version) {
      sums.push_back(groups[at].squared_errors.lane(version).whole());
      sums.push_back(groups[at].log_losses.lane(version).whole());
      for (std::size_t bin = 0; bin < bins_; ++bin)
        sums.push_back(residuals[(at * bins_ + bin) * kVersions + version].whole());
    }
  }
}

double HeldOutScores::score(const Sums& sums, std::size_t version, Measure measure) const {
  const Int128* of_version = &sums[1 + version * sums_of_a_version()];
  const Int128 sum =
      measure != Measure::ece
          ? of_version[static_cast<std::size_t>(measure)]
          : std::accumulate(of_version + 2, of_version + 2 + bins_, Int128{0},
                            [](Int128 gaps, Int128 bin) { return gaps + (bin < 0 ? -bin : bin); });
  return static_cast<double>(sum) / static_cast<double>(sums[0]);
}

/// The most that noise adds to the ECE on average: root(2 / pi) standard errors for each bin.
double HeldOutScores::ece_noise(const Sums& total, std::size_t version) const {
  double errors = 0;
  for (std::size_t bin = 0; bin < bins_; ++bin) {
    const std::size_t at = 3 + version * sums_of_a_version() + bin;
    const double per_row = static_cast<double>(total[at]) / static_cast<double>(total[0]);
    double squares = 0;
    for (const Sums& group : groups_) {
      const double excess =
          static_cast<double>(group[at]) - per_row * static_cast<double>(group[0]);
      squares += excess * excess;
    }
    errors += std::sqrt(squares);
  }
  return std::sqrt(2 / std::numbers::pi) * errors / static_cast<double>(total[0]);
}

ScoreChange HeldOutScores::change(std::size_t version, Measure measure, double confidence) const {
  Sums total(groups_[0].size());
  for (const Sums& group : groups_)
    std::ranges::transform(group, total, total.begin(), std::plus());
  const double before = score(total, 0, measure);
  const double after = score(total, version, measure);

  double squares = 0;
  Sums others(total.size());
  for (const Sums& group : groups_) {
    std::ranges::transform(total, group, others.begin(), std::minus());
    const double moved =
        score(others, version, measure) - score(others, 0, measure) - (after - before);
    squares += moved * moved;
  }
  const auto freedom = static_cast<double>(groups_.size() - 1);
  const Interval ends =
      Estimate{after - before, squares * freedom / (freedom + 1), freedom}.interval(
          Level(1 - confidence));
  ScoreChange change{before, after, ends.low, ends.high};
  // A map that gathers forecasts into fewer bins lowers the noise in the ECE, which is no gain.
  if (measure == Measure::ece) {
    change.low -= ece_noise(total, version);
    change.high += ece_noise(total, 0);
  }
  return change;
}

}  // namespace calsweep::analyses
