// Threads that do one piece of work together: the 32 lanes of a GPU's warp, or one thread of a CPU.
// Every lane must make the same calls.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/forecast_key.hpp"

namespace calsweep::kernels::warp {

#ifdef __CUDA_ARCH__
inline constexpr std::uint32_t kLanes = 32;
#else
inline constexpr std::uint32_t kLanes = 1;
#endif

/// A lane's place among those that want one, and their number.
struct Places {
  std::uint32_t own, count;
};

CALSWEEP_HOST_DEVICE Places places(bool wanted) {
#ifdef __CUDA_ARCH__
  const std::uint32_t wanting = __ballot_sync(~0U, wanted);
  return {static_cast<std::uint32_t>(__popc(wanting & ((1U << threadIdx.x % kLanes) - 1))),
          static_cast<std::uint32_t>(__popc(wanting))};
#else
  return {0, wanted ? 1U : 0U};
#endif
}

/// Gives every lane all lanes' values, combined.
template <class Value, class Combine>
CALSWEEP_HOST_DEVICE Value reduce(Value value, [[maybe_unused]] const Combine& combine) {
#ifdef __CUDA_ARCH__
  CALSWEEP_UNROLL
  for (std::uint32_t distance = kLanes / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(~0U, value, distance));
  }
#endif
  return value;
}

/// The sum of all lanes' values. One thread adds its many in the order of a warp's shuffles, so it
/// rounds alike.
template <std::size_t Size>
CALSWEEP_HOST_DEVICE float sum_in_halves(const float (&values)[Size]) {
  if constexpr (Size == 1) {
    return reduce(values[0], [](float a, float b) { return a + b; });
  } else {
    float halves[Size / 2];
    CALSWEEP_LANES
    for (std::size_t i = 0; i < Size / 2; ++i) halves[i] = values[i] + values[Size / 2 + i];
    return sum_in_halves(halves);
  }
}

/// Every lane's reads and writes so far come before any lane's later ones.
CALSWEEP_HOST_DEVICE void wait() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

}  // namespace calsweep::kernels::warp
