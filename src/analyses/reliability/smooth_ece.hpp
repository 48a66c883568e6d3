// The smooth ECE of Blasiok and Nakkiran (2023).
#pragma once

#include <span>
#include <vector>

#include "engine/binning/profile.hpp"

namespace calsweep::analyses {

/// Neighbouring forecasts, at their mean probability.
struct GridPoint {
  double probability;
  double share;     ///< Of the slice's resolved forecasts.
  double residual;  ///< The sum of outcome - probability, over the slice's count.
};

/// The profile on a fixed fine grid, which no rule's cuts can change.
std::vector<GridPoint> grid_points(const engine::Profile& profile);

/// The width w at which the residuals, smoothed by a Gaussian of width w reflected at 0 and 1,
/// have the mean size w. It is rounded to five decimals.
double smooth_ece(std::span<const GridPoint> points);

}  // namespace calsweep::analyses
