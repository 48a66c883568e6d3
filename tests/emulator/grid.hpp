// Runs a launch: block after block, and in each block warp after warp from barrier to barrier.
#pragma once

#include <cstdint>

#include "warp.hpp"

namespace calsweep::emulator {

void run_grid(Block block, std::uint32_t blocks, std::uint32_t threads);

}  // namespace calsweep::emulator
