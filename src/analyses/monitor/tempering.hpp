// How far the monitor's gains are discounted for shocks that questions share. docs/methods.md has
// the formulas.
#pragma once

#include <array>
#include <span>

#include "analyses/monitor/bet_sums.hpp"

namespace calsweep::analyses {

/// What the log gains of each direction are divided by. `before` has the payoffs before each block
/// and after the last. A question waits so many blocks for its deadline, or NaN if that is not
/// known.
std::array<double, kDirections> design_effects(std::span<const Payoffs> before, double wait,
                                               double clusters);

}  // namespace calsweep::analyses
