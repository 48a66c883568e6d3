// Scores of held-out forecasts before and after each map, with paired intervals.
//
// Clusters are dealt into groups, in order of time if the split is. Leaving out each group in turn
// (the delete-a-group jackknife) gives the standard error of a difference, from sums whose size
// does not grow with the archive.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analyses/recalibration/held_out_sums.hpp"
#include "analyses/time/slice_times.hpp"

namespace calsweep::analyses {

enum class Measure { brier, log_score, ece };
inline constexpr std::size_t kMeasures = 3;

struct ScoreChange {
  double before = 0;
  double after = 0;
  double low = 0;  ///< These two bound after - before.
  double high = 0;
  /// 1 if the map gained over all, shocks aside, but the latest clusters contradict it.
  std::uint64_t is_stale = 0;
};

class HeldOutScores {
 public:
  /// From one slice's totals of SumHeldOut.
  HeldOutScores(std::span<const HeldOutTotals> groups,
                std::span<const kernels::Exact<double>> residuals, bool by_time,
                const SliceTimes& times);

  /// By Measure. It needs clusters in two groups or more.
  [[nodiscard]] std::array<ScoreChange, kMeasures> changes(std::size_t version,
                                                           const Level& level) const;

 private:
  /// The mass; then for each version the squared errors, the log losses, and each bin's residual.
  using Sums = std::vector<Int128>;

  [[nodiscard]] std::size_t sums_of_a_version() const { return 2 + bins_; }
  [[nodiscard]] double score(const Sums& sums, std::size_t version, Measure measure) const;
  [[nodiscard]] double ece_noise(const Sums& total, std::size_t version) const;
  /// By group, as TimedFigures wants them: how far leaving it out moves each measure's change.
  [[nodiscard]] std::vector<kernels::Quad> pulls(const Sums& total, std::size_t version) const;
  [[nodiscard]] bool is_contradicted_lately(std::size_t version) const;

  std::size_t bins_;
  bool by_time_;
  const SliceTimes& times_;
  std::vector<Sums> groups_;  ///< Those in which a cluster fell.
};

}  // namespace calsweep::analyses
