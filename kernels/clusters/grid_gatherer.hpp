// From a shard's stored rows to its cluster table on a grid: a sort by hash.
#pragma once

#include <map>

#include "kernels/clusters/cluster_table.hpp"
#include "kernels/clusters/runs.hpp"
#include "kernels/shared/row_loader.hpp"
#include "kernels/shared/row_runs.hpp"

namespace calsweep::kernels {

/// A thread for each row. It lists the hashes of the questions or the clusters, in the order so
/// far.
struct ListHashes {
  LoadedRows rows;
  bool of_questions, is_first;
  std::uint64_t *order, *hashes;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    if (is_first) order[at] = at;
    const Row row = rows[order[at]];
    hashes[at] = of_questions ? row.question : row.cluster;
  }
};

struct HashDiffers {
  LoadedRows rows;
  bool of_questions;
  const std::uint64_t *order, *hashes;

  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t at) const {
    return hashes[at] != hashes[at - 1] ||
           (of_questions && rows[order[at]].question != rows[order[at - 1]].question);
  }
};

/// A thread for each row.
struct FillTable {
  LoadedRows rows;
  const std::uint64_t* order;
  Runs clusters;
  ClusterTable table;
  std::uint64_t* hashes;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const Row row = rows[order[at]];
    table.set(at, row, rows.format);
    if (clusters.firsts[clusters.run_of[at]] == at) hashes[clusters.run_of[at]] = row.cluster;
  }
};

template <class Device>
class GridGatherer {
 public:
  /// Tables of up to `kept_bytes` in all stay on the device from round to round.
  GridGatherer(Device& device, std::size_t kept_bytes) : device_(device), room_(kept_bytes) {}

  /// It is valid until the next call.
  ClusterTable gather(const ClusterShard& shard, const SliceMap& /*slices*/) {
    if (shard.identity && kept_.contains(*shard.identity)) return kept_[*shard.identity].table;
    ArrayOn<Device, std::uint32_t> words;
    const LoadedRows rows = upload(shard, words);
    const std::size_t bytes = rows.size * (4 * std::size_t{shard.format.words()} + 16);
    const bool keep = shard.identity && bytes <= room_;
    if (keep) room_ -= bytes;
    Gathered& into = keep ? kept_[*shard.identity] : passing_.emplace();
    sort_into(rows, into);
    return into.table;
  }
  /// Frees all but the tables that are kept.
  void release() { passing_.reset(); }

 private:
  struct Gathered {
    ClusterTable table;
    ColumnArrays<Device> columns;
    RunFinder<Device> clusters, questions;
    ArrayOn<Device, std::uint64_t> hashes;
  };

  /// Host threads write the runs out as plain rows, each part on one thread.
  LoadedRows upload(const ClusterShard& shard, ArrayOn<Device, std::uint32_t>& array) {
    const std::size_t stride = shard.format.words();
    std::vector<std::size_t> sizes;
    std::size_t rows = 0;
    for (const std::size_t own : shard.part_rows) {
      sizes.push_back(own * stride);
      rows += own;
    }
    expect(rows < std::size_t{1} << 31, "a table's rows can be numbered in 31 bits");
    const auto unpack = [&](std::size_t part, const ClusterShard::Take& put) {
      std::vector<std::uint32_t> plain;
      shard.read(part, [&](Shard::Words runs) {
        // No run's rows are more than three times as large when each has its hash.
        plain.resize(3 * runs.size());
        std::size_t filled = 0;
        for_each_row(runs, shard.format, [&](const Row& row) {
          shard.format.write(row, &plain[std::exchange(filled, filled + stride)]);
        });
        put({plain.data(), filled});
      });
    };
    return {device_.template upload_parts<std::uint32_t>(array, sizes, shard.threads, unpack),
            shard.format, static_cast<std::uint32_t>(rows)};
  }

  void sort_into(LoadedRows rows, Gathered& into) {
    ArrayOn<Device, std::uint64_t> order_array, hash_array;
    std::uint64_t* order = device_.room(order_array, rows.size);
    std::uint64_t* hashes = device_.room(hash_array, rows.size);
    const bool has_questions = rows.format.question;
    for (const bool of_questions : {true, false}) {
      if (of_questions && !has_questions) continue;
      device_.for_each(
          rows.size, ListHashes{rows, of_questions, of_questions == has_questions, order, hashes});
      device_.sort_pairs(hashes, order, rows.size, 64);
    }
    const Runs clusters =
        into.clusters.find(device_, rows.size, HashDiffers{rows, false, order, hashes});
    const Runs questions =
        has_questions
            ? into.questions.find(device_, rows.size, HashDiffers{rows, true, order, hashes})
            : clusters;
    std::uint64_t* cluster_hashes = device_.room(into.hashes, clusters.count);
    into.table = {.columns = into.columns.room(device_, rows.format, rows.size),
                  .size = rows.size,
                  .cluster_of = clusters.run_of,
                  .question_of = questions.run_of,
                  .hashes = cluster_hashes,
                  .clusters = clusters.count};
    device_.for_each(rows.size, FillTable{rows, order, clusters, into.table, cluster_hashes});
  }

  Device& device_;
  std::size_t room_;
  std::optional<Gathered> passing_;
  std::map<std::size_t, Gathered> kept_;
};

}  // namespace calsweep::kernels
