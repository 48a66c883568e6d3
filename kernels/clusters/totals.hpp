// What the passes of a round add up. All of it is 64-bit counters, in lists of any type made of
// them.
//
// A CPU thread has its own. On a GPU, a block gathers what it adds in shared memory, and adds that
// to the card's counters once, when it ends.
#pragma once

#include <cstdint>

#include "kernels/clusters/exact.hpp"
#include "kernels/shared/counters.hpp"

namespace calsweep::kernels {

/// Where a list is among the counters.
template <class T>
struct TotalsList {
  static_assert(sizeof(T) % sizeof(std::uint64_t) == 0);
  std::uint64_t first = 0, size = 0;
};

#ifdef __CUDACC__
/// A counter takes the first of its few slots that no other has. Passes run in order of part, so a
/// block meets few counters, in some runs of neighbours.
struct BlockTotals {
  static constexpr std::uint32_t kSlots = 4096, kTries = 4, kStep = 1031;

  std::uint32_t owners[kSlots];  ///< 1 more than the counter's place, or 0.
  /// Shared memory adds 32 bits in one step, but 64 only by retrying.
  std::uint32_t lows[kSlots], highs[kSlots];

  __device__ static BlockTotals& own() {
    __shared__ BlockTotals totals;
    return totals;
  }

  /// kSlots if other counters have all of its slots.
  __device__ __forceinline__ std::uint32_t slot_of(std::uint32_t place) {
#pragma unroll 1
    for (std::uint32_t tried = 0; tried < kTries; ++tried) {
      const std::uint32_t slot = (place + tried * kStep) % kSlots;
      const std::uint32_t owner = atomicCAS(&owners[slot], 0, place + 1);
      if (owner == 0 || owner == place + 1) return slot;
    }
    return kSlots;
  }

  /// False if the counter has no slot.
  __device__ __forceinline__ bool add(std::uint32_t place, std::uint64_t value) {
    const std::uint32_t slot = slot_of(place);
    if (slot == kSlots) return false;
    const auto low = static_cast<std::uint32_t>(value);
    const std::uint32_t carry = atomicAdd(&lows[slot], low) + low < low ? 1 : 0;
    atomicAdd(&highs[slot], static_cast<std::uint32_t>(value >> 32) + carry);
    return true;
  }
};
#endif

struct Totals {
  std::uint64_t* counters = nullptr;

  template <class T>
  CALSWEEP_HOST_DEVICE T* operator[](TotalsList<T> list) const {
    return reinterpret_cast<T*>(counters + list.first);
  }

  CALSWEEP_HOST_DEVICE void add(std::uint64_t& total, std::uint64_t more) const {
#ifdef __CUDA_ARCH__
    if (BlockTotals::own().add(static_cast<std::uint32_t>(&total - counters), more)) return;
#endif
    kernels::add(total, more);
  }
  CALSWEEP_HOST_DEVICE void add(Counts& total, const Counts& more) const {
#ifdef __CUDA_ARCH__
    CALSWEEP_UNROLL
    for (int lane = 0; lane < 4; ++lane) add(total.lanes[lane], more[lane]);
#else
    total += more;
#endif
  }
  template <class Real>
  CALSWEEP_HOST_DEVICE void add(Exact<Real>& total, const Exact<Real>& more) const {
    add(total.coarse, more.coarse);
    add(total.fine, more.fine);
  }
  template <class Real>
  CALSWEEP_HOST_DEVICE void add(Exact<Real>& total, const Real& term) const {
    add(total, exact(term));
  }
};

}  // namespace calsweep::kernels
