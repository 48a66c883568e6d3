// The one host loop that runs on many threads.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>

namespace calsweep::runtime {

/// Calls `task(index, worker)` for each index below `count`, handing indices out in rising order.
/// `worker` is below `threads`. If tasks throw, the error of the lowest index is rethrown, so that
/// the error does not depend on the number of threads.
template <class Task>
void parallel_for(std::size_t count, int threads, const Task& task) {
  const int workers = static_cast<int>(std::min(count, static_cast<std::size_t>(threads)));
  if (workers <= 1) {
    for (std::size_t index = 0; index < count; ++index) task(index, 0);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::size_t failed_index = count;
  std::exception_ptr failure;
#pragma omp parallel num_threads(workers)
  for (std::size_t index = next++; index < count; index = next++) {
    try {
      task(index, omp_get_thread_num());
    } catch (...) {
      next = count;
#pragma omp critical(calsweep_failure)
      if (index < failed_index) {
        failed_index = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace calsweep::runtime
