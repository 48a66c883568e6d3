// The variance of a sum whose terms move together in time, from the slowest waves in its sums by
// cell. docs/methods.md has the formulas.
#pragma once

#include <span>
#include <vector>

#include "analyses/estimate.hpp"

namespace calsweep::analyses {

class SlowWaves {
 public:
  SlowWaves() = default;
  /// `shares` are in proportion to the cells' variances, were the clusters independent. As in all
  /// lists here, the first cell has the clusters with no time and the others are in order of time.
  /// `overlap` is the chance that two clusters are open together, or NaN if it is not known.
  SlowWaves(std::span<const double> shares, double overlap, double clusters);

  /// The number of waves that a variance is read from. 0 if the clusters lie at too few times.
  [[nodiscard]] std::size_t freedom() const { return freedom_; }
  /// Whether they lie in so few cells that shocks could hide inside one.
  [[nodiscard]] bool is_bunched() const { return is_bunched_; }

  /// How much of each wave there is in a figure's centred sums. With independent clusters, each
  /// amplitude varies as much as the sum of all cells that have a time.
  [[nodiscard]] std::vector<double> amplitudes(std::span<const double> sums) const;
  /// The chance of amplitudes so large, if the figure's sum has that variance.
  [[nodiscard]] double p_value(std::span<const double> amplitudes, double variance) const;
  /// What the slowest of them make of that variance.
  [[nodiscard]] Shock shock(std::span<const double> amplitudes, double variance) const;
  [[nodiscard]] double untimed_share() const { return 1 - timed_share_; }

 private:
  std::size_t freedom_ = 0;
  double test_freedom_ = 0, all_waves_ = 0;
  double timed_share_ = 0;
  bool is_bunched_ = true;
  std::vector<std::vector<double>> waves_;  ///< [wave][cell]
};

}  // namespace calsweep::analyses
