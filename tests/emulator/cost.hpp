// What kernels ask of a card, counted in PTX instructions.
#pragma once

#include <algorithm>
#include <cstdint>

namespace calsweep::emulator {

struct Cost {
  /// Lanes that part at a branch run each side in turn, and both sides count.
  std::uint64_t warp_instructions = 0;
  /// The lanes that were at each of those, whatever the instruction's predicate.
  std::uint64_t lane_instructions = 0;
  std::uint64_t global_atomics = 0;  ///< By lane.
  std::uint64_t longest_warp = 0;    ///< The most instructions of one warp in one launch.

  void add(const Cost& other) {
    warp_instructions += other.warp_instructions;
    lane_instructions += other.lane_instructions;
    global_atomics += other.global_atomics;
    longest_warp = std::max(longest_warp, other.longest_warp);
  }
};

}  // namespace calsweep::emulator
