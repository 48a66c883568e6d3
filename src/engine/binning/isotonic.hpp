// The blocks of the isotonic fit.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/shared/segment.hpp"

namespace calsweep::engine {

/// The index at which each block after the first starts. Neighbours with equal rates are pooled.
std::vector<std::uint32_t> isotonic_starts(std::span<const kernels::Tally> tallies);
std::vector<std::uint32_t> isotonic_starts(std::span<const kernels::Segment> segments);

}  // namespace calsweep::engine
