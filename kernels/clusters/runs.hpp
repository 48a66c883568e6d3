// Runs of neighbours in a list, and their sums. On a grid every thread has the same work, however
// long the runs are.
#pragma once

#include "core/contract.hpp"
#include "kernels/clusters/host_devices.hpp"
#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

template <class Device, class T>
using ArrayOn = typename Device::template Array<T>;

template <class Count>
struct WriteCounts {
  Count count;
  std::uint32_t size;
  std::uint64_t* counts;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    counts[at] = at < size ? count(at) : 0;
  }
};

/// For each place up to `size` itself, the sum of `count(at)` over the places before it.
template <class Device, class Count>
const std::uint64_t* counts_before(Device& device, std::uint32_t size, const Count& count,
                                   ArrayOn<Device, std::uint64_t>& array) {
  std::uint64_t* before = device.room(array, size + 1);
  device.for_each(size + 1, WriteCounts<Count>{count, size, before});
  sum_before(device, before, size + 1);
  return before;
}

/// The sum of all those counts. On a GPU it waits.
template <class Device>
std::uint32_t whole_count(Device& device, const std::uint64_t* before, std::uint32_t size) {
  const std::uint64_t count = size > 0 ? device.read(before + size) : 0;
  expect(count < std::uint64_t{1} << 31, "a table's listings can be numbered in 31 bits");
  return static_cast<std::uint32_t>(count);
}

struct Runs {
  std::uint32_t size = 0, count = 0;
  std::uint32_t* run_of = nullptr;
  std::uint32_t* firsts = nullptr;  ///< After the last run's comes the list's size.

  CALSWEEP_HOST_DEVICE IndexRange operator[](std::uint32_t run) const {
    return {firsts[run], firsts[run + 1] - firsts[run]};
  }
};

template <class Differs>
struct IsFirstOfRun {
  Differs differs;
  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t at) const { return at == 0 || differs(at); }
};

/// A thread for each place.
struct NumberRuns {
  const std::uint64_t* starts_before;
  Runs runs;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const auto run = static_cast<std::uint32_t>(starts_before[at + 1] - 1);
    runs.run_of[at] = run;
    if (starts_before[at] == run) runs.firsts[run] = at;
    if (at + 1 == runs.size) runs.firsts[run + 1] = runs.size;
  }
};

template <class Device>
class RunFinder {
 public:
  /// `differs(at)` says whether a run ends before that place. They are valid until the next call.
  template <class Differs>
  Runs find(Device& device, std::uint32_t size, const Differs& differs) {
    Runs runs = {size, 0, device.room(run_of_, size), device.room(firsts_, size + 1)};
    if constexpr (IsGrid<Device>) {
      ArrayOn<Device, std::uint64_t> array;
      const std::uint64_t* before =
          counts_before(device, size, IsFirstOfRun<Differs>{differs}, array);
      device.for_each(size, NumberRuns{before, runs});
      runs.count = whole_count(device, before, size);
    } else {
      for (std::uint32_t at = 0; at < size; ++at) {
        runs.firsts[runs.count] = at;
        runs.count += at == 0 || differs(at) ? 1 : 0;
        runs.run_of[at] = runs.count - 1;
      }
      runs.firsts[runs.count] = size;
    }
    return runs;
  }

 private:
  ArrayOn<Device, std::uint32_t> run_of_, firsts_;
};

/// A grid sums windows of so many places, and then joins so many windows at a time.
inline constexpr std::uint32_t kWindow = 16, kJoinedWindows = 32;

/// A thread for each window. What it has of a run that began before it is its carry.
template <class Terms>
struct SumWindows {
  using Sums = typename Terms::Sums;

  Terms terms;
  Runs runs;
  Sums *sums, *carries;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t window) const {
    const std::uint32_t first = window * kWindow;
    const std::uint32_t end = first + kWindow < runs.size ? first + kWindow : runs.size;
    // Adding in place keeps a warp's lanes in step, wherever their runs end.
    for (std::uint32_t at = first; at < end; ++at) {
      const std::uint32_t run = runs.run_of[at];
      terms.add(*(runs.firsts[run] < first ? carries + window : sums + run), at);
    }
  }
};

/// A thread for each kJoinedWindows of the windows that are `stride` apart. It moves their carries
/// to their runs' sums, or to the first's carry if the run began earlier still.
template <class Sums>
struct JoinCarries {
  Runs runs;
  std::uint32_t windows, stride;
  Sums *sums, *carries;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const std::uint32_t first = thread * kJoinedWindows * stride;
    for (std::uint32_t step = 1; step < kJoinedWindows; ++step) {
      const std::uint32_t window = first + step * stride;
      if (window >= windows) return;
      const std::uint32_t run = runs.run_of[window * kWindow];
      const std::uint32_t start = runs.firsts[run];
      if (start < window * kWindow)
        (start < first * kWindow ? carries[first] : sums[run]) += carries[window];
    }
  }
};

/// Each run's `Terms::Sums`, to which `terms.add(sums, at)` adds a place.
template <class Device, class Terms, class Sums = typename Terms::Sums>
const Sums* sum_runs(Device& device, Runs runs, const Terms& terms, ArrayOn<Device, Sums>& array) {
  static_assert(IsGrid<Device>);
  Sums* sums = device.zero(array, runs.count);
  const std::uint32_t windows = (runs.size + kWindow - 1) / kWindow;
  ArrayOn<Device, Sums> carry_array;
  Sums* carries = device.zero(carry_array, windows);
  device.for_each(windows, SumWindows<Terms>{terms, runs, sums, carries});
  for (std::uint64_t stride = 1; stride < windows && runs.count < runs.size;
       stride *= kJoinedWindows) {
    device.for_each(
        (windows - 1) / (stride * kJoinedWindows) + 1,
        JoinCarries<Sums>{runs, windows, static_cast<std::uint32_t>(stride), sums, carries});
  }
  return sums;
}

template <class Terms>
struct FinishRuns {
  Terms terms;
  const typename Terms::Sums* sums;
  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t run) const { terms.finish(sums[run], run); }
};

/// Calls `terms.finish(sums, run)` for each run.
template <class Device, class Terms>
void reduce_runs(Device& device, Runs runs, const Terms& terms) {
  if constexpr (IsGrid<Device>) {
    ArrayOn<Device, typename Terms::Sums> array;
    device.for_each(runs.count, FinishRuns<Terms>{terms, sum_runs(device, runs, terms, array)});
  } else {
    device.for_each(runs.count, [runs, terms](std::uint32_t run) {
      typename Terms::Sums sums = {};
      for (std::uint32_t at = runs.firsts[run]; at < runs.firsts[run + 1]; ++at)
        terms.add(sums, at);
      terms.finish(sums, run);
    });
  }
}

}  // namespace calsweep::kernels
