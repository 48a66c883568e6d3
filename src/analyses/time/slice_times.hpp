// When a slice's clusters are open, and the shocks in any figure that is summed over them.
#pragma once

#include <span>
#include <vector>

#include "analyses/estimate.hpp"
#include "analyses/time/slow_waves.hpp"
#include "analyses/time/time_cells.hpp"
#include "core/ratios.hpp"

namespace calsweep::analyses {

/// Shocks are taken to be there if independent clusters would show them so seldom.
inline constexpr double kShockLevel = 0.05;

struct SliceTimes {
  const TimeCells* cells = nullptr;
  /// By cell from the first: the time from a cluster's first forecast to its deadline. It is a root
  /// mean square, since long questions share most. Empty if it is not known.
  std::vector<double> waits = {};
  double mean_wait = kNoValue;
  double overlap = kNoValue;  ///< The chance that two of its clusters are open together.
  /// The worst that was found for the slice. A figure that lies at too few times to show its own
  /// shocks gets this.
  Shock worst = {};
  /// If so, its parts are not tested for shocks, but taken to have them. Many small parts would
  /// otherwise each miss theirs.
  bool has_clear_shocks = false;
  bool is_period = false;  ///< A shock can last through a period, and so cannot show inside it.

  /// For clusters with these shares in the cells, of which neighbours may have been joined.
  [[nodiscard]] double overlap_of(std::span<const double> shares) const;
};

/// Up to three figures of some of a slice's clusters.
class TimedFigures {
 public:
  /// `cells` are as from `figures_by_cell`, and empty if shocks are not looked for.
  TimedFigures(const SliceTimes& times, std::vector<kernels::Quad> cells, std::uint64_t clusters);
  /// For groups of clusters in order of time, after an empty one.
  static TimedFigures of_groups(const SliceTimes& times, std::vector<kernels::Quad> groups,
                                double overlap);

  /// `variance` is the figure's with independent clusters, and `unit` turns its lane into it. At
  /// the level 1, shocks are always found.
  [[nodiscard]] Shock shock(std::size_t lane, double variance, double unit = 1,
                            double level = kShockLevel) const;

 private:
  [[nodiscard]] std::vector<double> lane_of(std::size_t lane) const;

  const SliceTimes& times_;
  std::vector<kernels::Quad> cells_;
  SlowWaves waves_;
};

}  // namespace calsweep::analyses
