// A round gathers a batch's clusters once, and runs on them every step that the analyses have
// added.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "engine/store/batch.hpp"

namespace calsweep::engine {

/// What a round's steps ask of its tables, and the bytes that they take.
struct Needs {
  bool whole_questions = false;  ///< Otherwise a large cluster may be cut anywhere.
  bool all_rows = false;         ///< Of each cluster: those outside the batch too.
  std::uint64_t keys_in_row = 1;
  std::uint64_t on_thread = 0;
  std::uint64_t for_row = 0, for_row_on_grid = 0;
};

/// The steps that take one table.
template <class Table>
class Steps {
 public:
  explicit Steps(Needs& needs) : needs_(needs) {}

  /// If the step makes a table, returns the steps that take that. A row may have so many listings
  /// for each of its slices.
  template <class Step>
  decltype(auto) add(const Step& step, std::uint64_t listings = 1) {
    count(kernels::footprint_of(step), listings * needs_.keys_in_row);
    using Made = typename kernels::MadeBy<Step>::Type;
    if constexpr (std::is_void_v<Made>) {
      starters_.push_back([step](kernels::Processor& processor, int) -> Run {
        return [task = std::shared_ptr(kernels::make_task(processor, step))](
                   const Table& table, kernels::Totals totals) { task->run(table, totals); };
      });
    } else {
      const auto later = std::make_shared<Steps<Made>>(needs_);
      starters_.push_back([step, later](kernels::Processor& processor, int worker) -> Run {
        return
            [task = std::shared_ptr(kernels::make_task(processor, step)),
             next = later->start(processor, worker)](const Table& table, kernels::Totals totals) {
              next(task->run(table, totals), totals);
            };
      });
      return static_cast<Steps<Made>&>(*later);
    }
  }

  /// Has the host take each table. Workers may call at once.
  void hand_to(std::function<void(const Table&, int worker)> take) {
    starters_.push_back([take = std::move(take)](kernels::Processor&, int worker) -> Run {
      return [&take, worker](const Table& table, kernels::Totals) { take(table, worker); };
    });
  }

  [[nodiscard]] bool empty() const { return starters_.empty(); }

  using Run = std::function<void(const Table&, kernels::Totals)>;
  /// All of the steps, for one worker.
  Run start(kernels::Processor& processor, int worker) const {
    std::vector<Run> runs;
    for (const auto& starter : starters_) runs.push_back(starter(processor, worker));
    return [runs = std::move(runs)](const Table& table, kernels::Totals totals) {
      for (const Run& run : runs) run(table, totals);
    };
  }

 private:
  void count(kernels::Footprint bytes, std::uint64_t listings) {
    // A grid sorts each listing's key and place, and numbers its group.
    constexpr std::uint64_t kSortedListing = 64;
    needs_.on_thread += bytes.on_thread;
    needs_.for_row += listings * bytes.for_listing;
    needs_.for_row_on_grid =
        std::max(needs_.for_row_on_grid, listings * (kSortedListing + bytes.sums * 9 / 8));
  }

  Needs& needs_;
  std::vector<std::function<Run(kernels::Processor&, int worker)>> starters_;
};

class Round {
 public:
  Round(const Batch& slices, Workspace& work);

  /// Room for totals, which start as zeros.
  template <class T>
  kernels::TotalsList<T> totals(std::size_t size) {
    constexpr std::uint64_t kAlignment = 8;  // A cache line.
    const std::uint64_t first = (counters_ + kAlignment - 1) / kAlignment * kAlignment;
    counters_ = first + size * sizeof(T) / sizeof(std::uint64_t);
    return {first, size};
  }
  /// A list's address on the device. The round keeps the list.
  template <class T>
  const T* input(std::vector<T> list) {
    const auto kept = std::make_shared<std::vector<T>>(std::move(list));
    lists_.push_back(kept);
    return (*inputs_)(*kept);
  }
  /// For lists that outlive the round.
  [[nodiscard]] kernels::Inputs& inputs() const { return *inputs_; }

  /// Its time counts for that phase. With no steps it does nothing. Every rank calls this.
  void run(const char* phase);

  /// Afterwards: the totals, summed over the threads and the ranks.
  template <class T>
  std::span<const T> operator[](kernels::TotalsList<T> list) const {
    return {kernels::Totals{sums_.data()}[list], list.size};
  }

  /// What a round of so many bytes of totals takes on one thread, if it has room for the largest
  /// question at so many bytes for each row.
  static std::uint64_t least_bytes(const StoredRows& rows, std::uint64_t totals,
                                   std::uint64_t for_row);

  const Batch& batch;
  Needs needs;
  Steps<kernels::ClusterTable> steps{needs};

 private:
  Workspace& work_;
  std::vector<std::shared_ptr<void>> lists_;
  std::unique_ptr<kernels::Inputs> inputs_;
  std::uint64_t counters_ = 0;
  runtime::HostArray<std::uint64_t> sums_;
};

}  // namespace calsweep::engine
