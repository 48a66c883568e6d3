#include "analyses/recalibration/held_out_scores.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "analyses/estimate.hpp"

namespace calsweep::analyses {

HeldOutScores::HeldOutScores(std::span<const HeldOutTotals> groups,
                             std::span<const kernels::Exact<double>> residuals, bool by_time,
                             const SliceTimes& times)
    : bins_(residuals.size() / groups.size() / kVersions), by_time_(by_time), times_(times) {
  for (std::size_t at = 0; at < groups.size(); ++at) {
    const Int128 mass = groups[at].mass.whole();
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

std::vector<kernels::Quad> HeldOutScores::pulls(const Sums& total, std::size_t version) const {
  const auto changes_in = [&](const Sums& sums) {
    const auto change = [&](Measure measure) {
      return score(sums, version, measure) - score(sums, 0, measure);
    };
    return kernels::Quad::of(change(Measure::brier), change(Measure::log_score),
                             change(Measure::ece), 0);
  };
  const kernels::Quad of_all = changes_in(total);
  std::vector<kernels::Quad> pulls(1);  // None has no time.
  Sums others(total.size());
  for (const Sums& group : groups_) {
    std::ranges::transform(total, group, others.begin(), std::minus());
    pulls.push_back(changes_in(others) - of_all);
    pulls.back().lanes[kShareLane] = static_cast<double>(group[0]);
  }
  return pulls;
}

/// Whether the map raised the Brier score by more than a standard error, in the latest half,
/// quarter or eighth of the groups.
bool HeldOutScores::is_contradicted_lately(std::size_t version) const {
  constexpr std::size_t kLeastGroups = 5;
  const auto change_in = [&](const Sums& group) {
    return static_cast<double>(group[1 + version * sums_of_a_version()] - group[1]);
  };
  for (const std::size_t parts : {2, 4, 8}) {
    const std::span<const Sums> latest = std::span(groups_).last(groups_.size() / parts);
    if (latest.size() < kLeastGroups) break;
    double change = 0, mass = 0, squares = 0;
    for (const Sums& group : latest) {
      change += change_in(group);
      mass += static_cast<double>(group[0]);
    }
    for (const Sums& group : latest)
      squares += kernels::square(change_in(group) - change / mass * static_cast<double>(group[0]));
    if (Estimate::of_clusters(change, squares, static_cast<double>(latest.size()), 0).score() > 1)
      return true;
  }
  return false;
}

std::array<ScoreChange, kMeasures> HeldOutScores::changes(std::size_t version,
                                                          const Level& level) const {
  Sums total(groups_[0].size());
  for (const Sums& group : groups_)
    std::ranges::transform(group, total, total.begin(), std::plus());
  const std::vector<kernels::Quad> by_group = pulls(total, version);
  kernels::Quad squares = {};
  for (const kernels::Quad& pull : by_group) squares += kernels::square(pull);
  // The judged clusters lie in half of the slice's time, so twice as many are open together.
  const TimedFigures over_time = by_time_ && times_.cells != nullptr
                                     ? TimedFigures::of_groups(times_, by_group, 2 * times_.overlap)
                                     : TimedFigures(times_, {}, 0);
  const bool is_contradicted = by_time_ && is_contradicted_lately(version);

  const auto freedom = static_cast<double>(groups_.size() - 1);
  std::array<ScoreChange, kMeasures> changes;
  for (std::size_t at = 0; at < kMeasures; ++at) {
    const auto measure = static_cast<Measure>(at);
    const double before = score(total, 0, measure), after = score(total, version, measure);
    // A map that gathers forecasts into fewer bins lowers the noise in the ECE, which is no gain.
    const auto noise = [&](std::size_t own) {
      return measure == Measure::ece ? ece_noise(total, own) : 0;
    };
    Estimate change = {after - before, squares[at] * freedom / (freedom + 1), freedom};
    const bool is_stale = is_contradicted && change.interval(level).high + noise(0) < 0;
    change.shock = over_time.shock(at, change.seen);
    const Interval ends = change.interval(level);
    changes[at] = {before, after, ends.low - noise(version), ends.high + noise(0),
                   is_stale ? 1U : 0U};
  }
  return changes;
}

}  // namespace calsweep::analyses
