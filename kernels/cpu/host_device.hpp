// One CPU thread as a device. Its shards are small enough to stay in cache.
#pragma once

#include <hwy/contrib/sort/vqsort.h>
#include <thrust/execution_policy.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "kernels/cpu/radix_sort.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/shared/parts.hpp"
#include "runtime/host_array.hpp"

namespace calsweep::kernels {

class HostDevice {
 public:
  template <class T>
  using Array = runtime::HostArray<T>;
  /// Enough for one page of a batch.
  using PageKey = std::uint32_t;
  static constexpr std::uint32_t kWarpLanes = 1;
  /// Whether work is cut into many short pieces, one for each of a GPU's threads.
  static constexpr bool kManyThreads = false;

  template <class Call>
  static auto with_thrust(const Call& call) {
    return call(thrust::seq);
  }

  template <class T>
  static T* room(Array<T>& array, std::size_t size) {
    return array.room(size);
  }
  template <class T>
  static T* zero(Array<T>& array, std::size_t size) {
    return array.zeros(size).data();
  }
  template <class T>
  static const T* stage(std::span<const T> values, Array<T>& /*unused*/) {
    return values.data();
  }
  template <class T>
  static void copy_in(T* to, std::span<const T> values) {
    std::ranges::copy(values, to);
  }
  template <class T>
  static T* upload_parts(Array<T>& array, std::span<const std::size_t> part_sizes, int threads,
                         const std::type_identity_t<ProducePart<T>>& produce) {
    const Parts parts(part_sizes, produce);
    auto* const to = reinterpret_cast<std::byte*>(array.room(parts.values()));
    parts.write_all(threads, [to](int, std::size_t offset, std::span<const std::byte> bytes) {
      std::memcpy(to + offset, bytes.data(), bytes.size());
    });
    return array.data();
  }
  template <class T>
  static void copy_out(const T* from, std::span<T> values) {
    std::copy_n(from, values.size(), values.begin());
  }
  template <class T>
  static T read(const T* from) {
    return *from;
  }
  template <class T>
  static std::span<T> fetch(Array<T>& array, std::size_t size) {
    return {array.data(), size};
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
