// Finds races between the threads of one launch.
//
// Two accesses race if they share a byte, one of them writes, they are not both atomic, and no
// barrier lies between them. Volatile and relaxed accesses count as atomic. Fences order nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernel.hpp"

namespace calsweep::emulator {

enum class Touch : std::uint8_t { read, write, atomic_read, atomic_write };
inline constexpr std::size_t kKindsOfTouch = 4;

/// When memory was touched, and by which thread of the block that was then running.
struct Stamp {
  /// Other values of `thread`: several lanes of warp w are `kLanesOfWarp + w`.
  static constexpr std::uint32_t kLanesOfWarp = kMostThreads, kSeveralWarps = 2 * kMostThreads;

  std::uint64_t time : 48 = 0;
  std::uint64_t thread : 16 = 0;
};

/// The last touch of each kind, for each grain of an allocation or of a block's shared memory.
struct Shadow {
  /// Halves the grains until an access of `bytes` covers whole ones.
  void refine(std::size_t bytes);

  Space space = Space::global;
  std::size_t size = 0;  ///< In bytes.
  int grain_bits = 3;
  std::array<std::vector<Stamp>, kKindsOfTouch> stamps = {};  ///< Empty until it is first needed.
  std::array<std::uint64_t, kKindsOfTouch> latest = {};       ///< The greatest time in each list.
};

/// Time advances at each launch, block and barrier. Blocks run one after another, so a stamp's time
/// says whether it is of an earlier launch, of another block, or from before a barrier.
class ThreadOrder {
 public:
  void start_launch() { launch_start_ = ++now_; }
  void start_block() { block_start_ = last_barrier_ = ++now_; }
  void pass_block_barrier() { last_barrier_ = ++now_; }
  /// Each lane of the warp passes it in turn, and names the `members` that it has met.
  void pass_warp_barrier(std::uint32_t thread, LaneMask members);

  /// Records an access by a thread of the running block, and gives the kind of one that it races
  /// with. `used_bytes` has a bit for each byte that counts.
  std::optional<Touch> touch(Shadow& shadow, std::size_t offset, std::size_t bytes,
                             std::uint32_t used_bytes, Touch kind, std::uint32_t thread);

 private:
  [[nodiscard]] bool precedes(Stamp stamp, std::uint32_t thread) const;
  [[nodiscard]] Stamp joined(Stamp stamp, std::uint32_t thread) const;

  std::uint64_t now_ = 0, launch_start_ = 0, block_start_ = 0, last_barrier_ = 0;
  /// When each thread was last at a warp barrier with each lane of its warp, itself included.
  std::vector<std::array<std::uint64_t, kWarpSize>> met_{kMostThreads};
};

}  // namespace calsweep::emulator
