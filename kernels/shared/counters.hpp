// Integers that the threads of a kernel change together. On a GPU that takes atomic operations. On
// the CPU each thread has counters of its own.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/forecast_key.hpp"

namespace calsweep::kernels {

/// Returns the old value.
CALSWEEP_HOST_DEVICE std::uint64_t fetch_add(std::uint64_t& counter, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(&counter), value);
#else
  return (counter += value) - value;
#endif
}

CALSWEEP_HOST_DEVICE void add(std::uint64_t& counter, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  if (value == 0) return;
#endif
  fetch_add(counter, value);
}

}  // namespace calsweep::kernels
