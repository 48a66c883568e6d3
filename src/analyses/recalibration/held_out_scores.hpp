// Scores of held-out forecasts before and after each map, with paired intervals.
//
// Clusters are dealt at random into groups. Leaving out each group in turn (the delete-a-group
// jackknife) gives the standard error of a difference, from sums whose size does not grow with the
// archive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analyses/recalibration/held_out_sums.hpp"

namespace calsweep::analyses {

enum class Measure { brier, log_score, ece };

struct ScoreChange {
  double before = 0;
  double after = 0;
  double low = 0;  ///< These two bound after - before.
  double high = 0;
};

class HeldOutScores {
 public:
  /// From one slice's totals of SumHeldOut.
  HeldOutScores(std::span<const HeldOutTotals> groups,
                std::span<const kernels::Exact<double>> residuals);

  /// It needs clusters in two groups or more.
  [[nodiscard]] ScoreChange change(std::size_t version, Measure measure, double confidence) const;

 private:
  /// The mass; then for each version the squared errors, the log losses, and each bin's residual.
  using Sums = std::vector<Int128>;

  [[nodiscard]] std::size_t sums_of_a_version() const { return 2 + bins_; }
  [[nodiscard]] double score(const Sums& sums, std::size_t version, Measure measure) const;
  [[nodiscard]] double ece_noise(const Sums& total, std::size_t version) const;

  std::size_t bins_;
  std::vector<Sums> groups_;  ///< Those in which a cluster fell.
};

}  // namespace calsweep::analyses
