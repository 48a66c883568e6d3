#include "thread_order.hpp"

#include <utility>

namespace calsweep::emulator {
namespace {

constexpr bool conflict(Touch first, Touch second) {
  const auto writes = [](Touch kind) {
    return kind == Touch::write || kind == Touch::atomic_write;
  };
  const auto is_plain = [](Touch kind) { return kind == Touch::read || kind == Touch::write; };
  return (writes(first) || writes(second)) && (is_plain(first) || is_plain(second));
}

bool is_within_warp_of(Stamp stamp, std::uint32_t thread) {
  const std::uint32_t warp = thread / kWarpSize;
  return stamp.thread / kWarpSize == warp || stamp.thread == Stamp::kLanesOfWarp + warp;
}

}  // namespace

void Shadow::refine(std::size_t bytes) {
  for (; bytes >> grain_bits == 0; --grain_bits) {
    for (std::vector<Stamp>& list : stamps) {
      std::vector<Stamp> halves(2 * list.size());
      for (std::size_t at = 0; at < halves.size(); ++at) halves[at] = list[at / 2];
      list = std::move(halves);
    }
  }
}

void ThreadOrder::pass_warp_barrier(std::uint32_t thread, LaneMask members) {
  ++now_;
  for (int lane = 0; lane < kWarpSize; ++lane) {
    if ((members >> lane & 1) != 0) met_[thread][lane] = now_;
  }
}

/// Whether a touch in this launch is sure to come before what `thread` does now.
bool ThreadOrder::precedes(Stamp stamp, std::uint32_t thread) const {
  if (stamp.time < block_start_) return false;
  if (stamp.time < last_barrier_ || stamp.thread == thread) return true;
  // Which lanes a stamp of several stands for is not kept, so any warp barrier is taken to cover
  // them.
  const std::uint32_t other = stamp.thread < Stamp::kLanesOfWarp ? stamp.thread : thread;
  return is_within_warp_of(stamp, thread) && stamp.time < met_[thread][other % kWarpSize];
}

/// One stamp for an earlier touch in this launch and the present one: it precedes only what both
/// do.
Stamp ThreadOrder::joined(Stamp stamp, std::uint32_t thread) const {
  if (stamp.time < block_start_) return stamp;
  if (precedes(stamp, thread)) return {now_, thread};
  if (is_within_warp_of(stamp, thread)) return {now_, Stamp::kLanesOfWarp + thread / kWarpSize};
  return {now_, Stamp::kSeveralWarps};
}

std::optional<Touch> ThreadOrder::touch(Shadow& shadow, std::size_t offset, std::size_t bytes,
                                        std::uint32_t used_bytes, Touch kind,
                                        std::uint32_t thread) {
  if (bytes >> shadow.grain_bits == 0) shadow.refine(bytes);
  const int bits = shadow.grain_bits;
  const std::uint32_t whole_grain = (1U << (1U << bits)) - 1;
  // Each block has new shared memory, so older stamps mean nothing there.
  const std::uint64_t since = shadow.space == Space::shared ? block_start_ : launch_start_;
  std::vector<Stamp>& own = shadow.stamps[static_cast<std::size_t>(kind)];
  if (own.empty()) own.resize((shadow.size >> bits) + 1);
  for (std::size_t byte = 0; byte < bytes; byte += std::size_t{1} << bits) {
    if ((used_bytes >> byte & whole_grain) == 0) continue;
    const std::size_t grain = (offset + byte) >> bits;
    for (std::size_t other = 0; other < kKindsOfTouch; ++other) {
      if (shadow.latest[other] < since || !conflict(kind, static_cast<Touch>(other))) continue;
      const Stamp stamp = shadow.stamps[other][grain];
      if (stamp.time >= since && !precedes(stamp, thread)) return static_cast<Touch>(other);
    }
    own[grain] = own[grain].time < since ? Stamp{now_, thread} : joined(own[grain], thread);
  }
  shadow.latest[static_cast<std::size_t>(kind)] = now_;
  return std::nullopt;
}

}  // namespace calsweep::emulator
