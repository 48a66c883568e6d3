// The two devices that run on the host. docs/design.md says what a device gives.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "kernels/clusters/totals.hpp"
#include "kernels/shared/parts.hpp"
#include "runtime/host_array.hpp"

namespace calsweep::kernels {

struct HostMemory {
  template <class T>
  using Array = runtime::HostArray<T>;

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
};

/// Whether the instruction set in use has AVX2.
bool has_wide_vectors();

/// Runs `loop()`, compiled with all that it calls for the instruction set in use.
template <class Loop>
void in_vectors(const Loop& loop) {
#if defined(__x86_64__) && !defined(__CUDACC__)
  struct Wide {
    [[gnu::target("avx2,bmi,bmi2"), gnu::flatten]] static void run(const Loop& own) { own(); }
  };
  if (has_wide_vectors()) return Wide::run(loop);
#endif
  loop();
}

/// One CPU thread. It walks a table in order, and its tables are small enough to stay in cache.
struct OneThread : HostMemory {
  template <class Kernel>
  static void for_each(std::size_t count, const Kernel& kernel) {
    in_vectors([&] {
      const Kernel own = kernel;
      for (std::uint32_t at = 0; at < count; ++at) own(at);
    });
  }
};

/// A GPU's launches, one thread after another: the plain form that the others must equal.
struct SerialGrid : HostMemory {
  /// Backwards, since a GPU promises no order.
  template <class Kernel>
  static void for_each(std::size_t threads, const Kernel& kernel) {
    while (threads > 0) kernel(static_cast<std::uint32_t>(--threads));
  }
  /// Stable, by the keys' low `bits`.
  static void sort_pairs(std::uint64_t* keys, std::uint64_t* values, std::size_t size, int bits);
};

template <class Device>
concept IsGrid = !std::is_same_v<Device, OneThread>;

/// Calls `kernel(thread, totals)`. On a GPU, so many threads in a row share one that really runs.
template <class Kernel>
void add_for_each(SerialGrid& /*device*/, std::size_t threads, std::uint32_t /*in_turn*/,
                  const Kernel& kernel, Totals totals) {
  SerialGrid::for_each(threads, [&](std::uint32_t thread) { kernel(thread, totals); });
}

/// Replaces each value with the sum of those before it.
void sum_before(const HostMemory& device, std::uint64_t* values, std::size_t size);

}  // namespace calsweep::kernels
