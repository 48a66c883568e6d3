// The cells on which maps are fitted and judged: forecasts rounded to four significant digits of
// their distance from 0 or 1, which bounds their number.
#pragma once

#include <vector>

#include "engine/binning/profile.hpp"

namespace calsweep::analyses {

Tick coarse_tick(Tick tick);

/// The last tick of each cell that the slice may have forecasts in.
std::vector<Tick> coarse_cells(const engine::Profile& profile);

}  // namespace calsweep::analyses
