// One CPU thread as a device. Its shards are small enough to stay in cache.
#pragma once

#include <hwy/contrib/sort/vqsort.h>
#include <thrust/execution_policy.h>

#include <algorithm>
#include <type_traits>

#include "kernels/clusters/host_devices.hpp"
#include "kernels/cpu/radix_sort.hpp"
#include "kernels/cpu/simd.hpp"

namespace calsweep::kernels {

class HostDevice : public HostMemory {
 public:
  /// Enough for one page of a batch.
  using PageKey = std::uint32_t;
  static constexpr std::uint32_t kWarpLanes = 1;
  /// Whether work is cut into many short pieces, one for each of a GPU's threads.
  static constexpr bool kManyThreads = false;

  template <class Call>
  static auto with_thrust(const Call& call) {
    return call(thrust::seq);
  }

  template <class Kernel>
  static void for_each(std::size_t count, const Kernel kernel) {
    if constexpr (std::is_constructible_v<simd::VectorKernel, const Kernel*>) {
      simd::run(&kernel, {0, static_cast<std::uint32_t>(count)});
    } else {
      for (std::size_t at = 0; at < count; ++at) kernel(at);
    }
  }

  template <class Key>
  void sort(Key* keys, std::size_t size, int /*bits*/) const {
    vector_sort_(keys, size, hwy::SortAscending());
  }
  template <class Key>
  void sort_pairs(Key* keys, std::uint64_t* values, std::size_t size, int bits) {
    radix_sort_(keys, values, size, bits);
  }

 private:
  hwy::Sorter vector_sort_;
  RadixSorter radix_sort_;
};

}  // namespace calsweep::kernels
