// Runs a launch: block after block, and in each block warp after warp from barrier to barrier.
#pragma once

#include <cstdint>

#include "warp.hpp"

namespace calsweep::emulator {

/// With a race check, blocks, warps and the lanes of atomic operations come in a random order.
Cost run_grid(Block block, std::uint32_t blocks, std::uint32_t threads);

}  // namespace calsweep::emulator
