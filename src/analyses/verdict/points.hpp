// A slice's resolved forecasts on grids that none of the user's rules can move.
#pragma once

#include <vector>

#include "engine/binning/slice_bins.hpp"

namespace calsweep::analyses {

/// Forecasts that count at their mean. In a discrete slice they are equal.
struct Point {
  std::uint32_t end;  ///< The segment after its last.
  Tick first, last;
  double probability;
  kernels::Tally masses;
  engine::ByOutcome<std::uint64_t> rows;
  engine::ByOutcome<double> weights, squares;

  [[nodiscard]] double weight() const { return weights.all(); }
  /// Of one outcome, if the forecast is calibrated.
  [[nodiscard]] double variance() const { return probability * (1 - probability); }
  [[nodiscard]] double residual() const { return weights.yes - weight() * probability; }
};

/// At most 0.00027 wide, and 0.8% of their distance from 0 or 1.
std::vector<Point> fine_points(const engine::Profile& profile);
/// Each holds whole cells of the replicates by cluster.
std::vector<Point> cluster_points(const engine::SliceBins& bins);

}  // namespace calsweep::analyses
