// The Thrust pipeline on the CPU. OpenMP threads take a page or a bucket each, small enough to
// stay in cache, so each runs its algorithms in sequence.
#include <hwy/contrib/sort/vqsort.h>
#include <thrust/execution_policy.h>

#include "kernels/cpu/simd.hpp"
#include "kernels/thrust_sorter.hpp"
#include "runtime/host_array.hpp"

namespace calsweep::kernels {
namespace {

class HostSystem {
 public:
  template <class T>
  using Array = runtime::HostArray<T>;
  static constexpr std::uint32_t kPieceTallies = 4096;

  static auto policy() { return thrust::seq; }

  static constexpr auto sum = simd::sum_tallies;

  template <class Key>
  void sort(Key* keys, std::size_t size) const {
    vector_sort_(keys, size, hwy::SortAscending());
  }
  static void sort_by_key(std::uint32_t* keys, Tally* values, std::size_t size) {
    thrust::sort_by_key(policy(), keys, keys + size, values);
  }
  template <class T>
  static T* room(Array<T>& array, std::size_t size) {
    return array.room(size);
  }
  template <class T>
  static T* stage(std::span<T> values, Array<T>& /*unused*/) {
    return values.data();
  }
  template <class T>
  static std::span<const T> fetch(const Array<T>& array, std::size_t size) {
    return {array.data(), size};
  }

 private:
  hwy::Sorter vector_sort_;
};

}  // namespace

void simd::sort_falling(std::span<double> values) {
  thread_local const hwy::Sorter sorter;
  sorter(values.data(), values.size(), hwy::SortDescending());
}

std::unique_ptr<Sorter> cpu_sorter() { return std::make_unique<ThrustSorter<HostSystem>>(); }

}  // namespace calsweep::kernels
