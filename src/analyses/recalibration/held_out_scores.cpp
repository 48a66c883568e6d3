#include "analyses/recalibration/held_out_scores.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "core/distributions.hpp"
#include "kernels/shared/segment.hpp"

namespace calsweep::analyses {

HeldOutScores::HeldOutScores(const kernels::HeldOutPass& pass, const kernels::WideCounter* counters)
    : bins_(pass.bins) {
  for (std::uint32_t lot = 0; lot < kernels::Split::kLots; ++lot, counters += pass.sums_in_lot()) {
    if (counters[0].value() == 0) continue;
    Sums& sums = groups_.emplace_back(pass.sums_in_lot());
    std::transform(counters, counters + sums.size(), sums.begin(),
                   std::mem_fn(&kernels::WideCounter::value));
  }
}

double HeldOutScores::score(const Sums& sums, std::size_t version, Measure measure) const {
  const Int128* of_version = &sums[1 + version * sums_of_a_version()];
  const auto count = static_cast<double>(sums[0]);
  if (measure == Measure::brier) return static_cast<double>(of_version[0]) / 1e18 / count;
  if (measure == Measure::log_score) {
    return static_cast<double>(of_version[1]) / kFixedPointOne / count;
  }
  const Int128 gaps =
      std::accumulate(of_version + 2, of_version + 2 + bins_, Int128{0},
                      [](Int128 sum, Int128 bin) { return sum + (bin < 0 ? -bin : bin); });
  return static_cast<double>(gaps) / kTicksInOne / count;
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
  return std::sqrt(2 / std::numbers::pi) * errors / kTicksInOne / static_cast<double>(total[0]);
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
  const double reach =
      Level(1 - confidence).t(freedom) * std::sqrt(squares * freedom / (freedom + 1));
  ScoreChange change{before, after, after - before - reach, after - before + reach};
  // A map that gathers forecasts into fewer bins lowers the noise in the ECE, which is no gain.
  if (measure == Measure::ece) {
    change.low -= ece_noise(total, version);
    change.high += ece_noise(total, 0);
  }
  return change;
}

}  // namespace calsweep::analyses
