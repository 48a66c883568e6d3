#include "engine/clusters/round.hpp"

#include "engine/clusters/large_buckets.hpp"
#include "kernels/clusters/thread_gatherer.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

struct TableSizes {
  int workers;
  std::uint64_t wanted_rows, most_rows;
};

/// No wave is being made, so a round has that share of the memory, and each thread's room for keys.
TableSizes table_sizes(const StoredRows& rows, const Needs& needs, std::uint64_t totals,
                       const Workspace& work) {
  const runtime::Budget& budget = work.budget;
  const std::uint64_t for_row =
      kernels::ThreadGatherer::bytes_in_row(rows.by_cluster.format()) + needs.for_row;
  if (work.sizes.whole_axis) {
    budget.require_wave(totals, "A sweep of so many bins");
    const std::uint64_t most = work.sizes.table_bytes / (for_row + needs.for_row_on_grid) + 1;
    return {1, most, most};
  }
  const std::uint64_t own_room = budget.piece_keys * runtime::kBytesInPieceKey;
  constexpr std::uint64_t kLeastRows = 2048;
  const std::uint64_t question = needs.whole_questions ? rows.most_rows_in_question : 0;
  const std::uint64_t for_worker = totals + needs.on_thread;
  const std::uint64_t least =
      std::max(for_worker + std::max(question, kLeastRows) * for_row, own_room + 1) - own_room;
  budget.require_wave(least, question * for_row > for_worker
                                 ? "A comparison with so many rows in one question"
                                 : "A sweep of so many bins");
  const std::uint64_t workers = std::min<std::uint64_t>(work.sizes.workers, budget.wave / least);
  const std::uint64_t share = budget.wave / workers;
  constexpr std::uint64_t kMostKeys = std::uint64_t{1} << 28;
  const std::uint64_t most =
      std::min((own_room + share - for_worker) / for_row, kMostKeys / needs.keys_in_row) + 1;
  return {static_cast<int>(workers), std::min(most, work.sizes.shard_keys / needs.keys_in_row),
          most};
}

}  // namespace

Round::Round(const Batch& slices, Workspace& work)
    : batch(slices),
      needs{.keys_in_row = slices.slice_map().most_for_atom},
      work_(work),
      inputs_(work.backend.inputs()) {}

std::uint64_t Round::least_bytes(const StoredRows& rows, std::uint64_t totals,
                                 std::uint64_t for_row) {
  return totals + rows.most_rows_in_question *
                      (kernels::ThreadGatherer::bytes_in_row(rows.by_cluster.format()) + for_row);
}

void Round::run(const char* phase) {
  if (steps.empty()) return;
  work_.reporter.phase(phase);
  const RowStore& store = batch.rows.by_cluster;
  const Shelves shelves = needs.all_rows ? Shelves() : batch.shelves();
  const TableSizes sizes = table_sizes(batch.rows, needs, counters_ * sizeof(std::uint64_t), work_);
  std::vector<std::uint64_t> loads;
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket)
    loads.push_back(store.rows(bucket, shelves));
  const std::vector<kernels::IndexRange> shards = join_buckets(loads, sizes.wanted_rows);

  std::vector<Steps<kernels::ClusterTable>::Run> runs(
      std::clamp<std::size_t>(shards.size(), 1, sizes.workers));
  std::vector<kernels::Totals> totals(runs.size());
  runtime::parallel_for(runs.size(), sizes.workers, [&](std::size_t at, int) {
    totals[at] = work_.workers[at]->start_round(counters_);
    runs[at] = steps.start(work_.workers[at]->processor(), static_cast<int>(at));
  });
  runtime::parallel_for(shards.size(), sizes.workers, [&](std::size_t at, int worker) {
    const auto run_on = [&](kernels::ClusterShard shard) {
      shard.independent = !batch.rows.clustered;
      shard.all_rows = needs.all_rows;
      shard.threads = work_.budget.threads;
      runs[worker](work_.workers[worker]->gather(shard, batch.slice_map()), totals[worker]);
      work_.reporter.progress(static_cast<double>(at) / static_cast<double>(shards.size()));
    };
    const kernels::IndexRange buckets = shards[at];
    kernels::ClusterShard shard = {store.format(),
                                   {loads.begin() + buckets.first, loads.begin() + buckets.end()},
                                   [&](std::size_t part, const RowStore::Take& take) {
                                     store.read(buckets.first + part, shelves, take);
                                   }};
    if (loads[buckets.first] > sizes.most_rows) {
      return cut_large_bucket(shard, sizes.most_rows, needs.whole_questions, work_, run_on);
    }
    if (work_.sizes.whole_axis) shard.identity = buckets.first * kBuckets + buckets.size - 1;
    run_on(std::move(shard));
  });

  const std::size_t workers = std::exchange(runs, {}).size();
  sums_ = work_.workers[0]->end_round(counters_);
  const std::span<std::uint64_t> sums(sums_.data(), counters_);
  for (std::size_t at = 1; at < workers; ++at) {
    const runtime::HostArray<std::uint64_t> more = work_.workers[at]->end_round(counters_);
    std::transform(sums.begin(), sums.end(), more.data(), sums.begin(), std::plus());
  }
  work_.team.sum(sums);
}

}  // namespace calsweep::engine
