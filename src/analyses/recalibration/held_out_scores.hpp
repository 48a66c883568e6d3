// Scores of held-out forecasts before and after each map, with paired intervals.
//
// Clusters are dealt by lot into groups. Leaving out each group in turn (the delete-a-group
// jackknife) gives the standard error of a difference, from sums whose size does not grow with the
// archive.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/rule.hpp"

namespace calsweep::analyses {

/// The forecast as it was, then after each map.
using Versions = std::array<Tick, 3>;

enum class Measure { brier, log_score, ece };

struct ScoreChange {
  double before = 0;
  double after = 0;
  double low = 0;  ///< These two bound after - before.
  double high = 0;
};

class HeldOutScores {
 public:
  /// The rule has fixed edges, and outlives this.
  explicit HeldOutScores(const Rule& rule) : rule_(&rule) {}

  void add(std::uint64_t lot, const Versions& versions, bool happened, std::uint64_t count);

  /// It needs clusters in two groups or more.
  [[nodiscard]] ScoreChange change(std::size_t version, Measure measure, double confidence) const;

 private:
  static constexpr std::size_t kGroups = 256;

  /// The count; then for each version the squared errors, the log losses, and each bin's residual.
  using Sums = std::vector<Int128>;

  [[nodiscard]] std::size_t bins() const { return rule_->edges.size() + 1; }
  [[nodiscard]] std::size_t sums_of_a_version() const { return 2 + bins(); }
  [[nodiscard]] double score(const Sums& sums, std::size_t version, Measure measure) const;
  [[nodiscard]] double ece_noise(const Sums& total, std::size_t version) const;

  const Rule* rule_;
  std::array<Sums, kGroups> groups_;  ///< Empty until a cluster falls there.
};

}  // namespace calsweep::analyses
