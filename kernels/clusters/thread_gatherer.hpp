// From a shard's stored rows to its cluster table on one CPU thread: a hash table numbers the
// clusters, once for each run, and a counting sort moves the rows.
#pragma once

#include <vector>

#include "kernels/clusters/cluster_table.hpp"
#include "kernels/clusters/host_devices.hpp"

namespace calsweep::kernels {

/// Numbers hashes from 0, in the order in which they first come.
class HashNumbers {
 public:
  void clear();
  std::uint32_t number_of(std::uint64_t hash);

  std::vector<std::uint64_t> hashes;

 private:
  void resize(std::size_t slots);

  std::vector<std::uint32_t> slots_;  ///< 1 more than a number, or 0.
  std::uint32_t mask_ = 0;
};

class ThreadGatherer {
 public:
  /// It keeps no table, since gathering again costs a thread little.
  ThreadGatherer(const HostMemory& /*device*/, std::size_t /*kept_bytes*/) {}

  /// What it holds for each row, at most.
  static constexpr std::size_t bytes_in_row(RowFormat format) {
    return 2 * sizeof(std::uint32_t) * format.words() + (format.question ? 80 : 36);
  }

  /// It is valid until the next call.
  ClusterTable gather(const ClusterShard& shard, const SliceMap& slices);
  void release() { *this = ThreadGatherer(device_, 0); }

 private:
  /// Neighbouring rows of one question. Without questions, a cluster is one.
  struct Run {
    std::uint32_t question, size;
  };

  /// Numbers the questions of stored rows, and keeps the rows that are in any slice of `only_in`.
  void take_runs(Shard::Words stored, RowFormat format, const SliceMap* only_in);
  /// Finds the place of each question's first row.
  void place_questions(bool has_questions, ClusterTable& table);
  void move_rows(RowFormat format, ClusterTable table);

  OneThread device_;
  HashNumbers questions_, clusters_;
  std::vector<std::uint32_t> cluster_of_question_, order_, places_;
  runtime::HostArray<std::uint32_t> words_, cluster_of_, question_of_;
  runtime::HostArray<Run> runs_;
  std::uint32_t* next_word_ = nullptr;
  Run* next_run_ = nullptr;
  ColumnArrays<OneThread> columns_;
};

}  // namespace calsweep::kernels
