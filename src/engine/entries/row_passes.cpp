#include "engine/entries/row_passes.hpp"

#include <algorithm>

namespace calsweep::engine {

std::vector<std::uint64_t> count_rows(const Batch& batch, const kernels::RowPass& pass,
                                      std::uint64_t counters, Workspace& work) {
  // No wave is being made, so the lists and the counters can have its share of the memory.
  const bool clustered = batch.rows.clustered;
  const std::uint64_t keys = clustered ? batch.keys_in_largest_bucket() : 0;
  const std::uint64_t bytes =
      counters * sizeof(std::uint64_t) + keys * kernels::ClusterRows::kBytesInKey;
  work.budget.require_wave(bytes, "A baseline, a search or a monitor over so many rows");
  const auto workers =
      std::span(work.workers)
          .first(std::min<std::uint64_t>(work.sizes.workers, work.budget.wave / bytes));
  for (const auto& worker : workers) worker->clear_counters(counters);
  batch.for_each_cluster_shard(static_cast<int>(workers.size()), false,
                               [&](kernels::Shard shard, kernels::IndexRange, int at) {
                                 // Independent rows need not be held together, so on the CPU they
                                 // come in pieces that fit its cache.
                                 if (!clustered && !work.sizes.whole_axis)
                                   shard.piece_rows =
                                       work.sizes.shard_keys / batch.slice_map().most_for_atom + 1;
                                 workers[at]->count_rows(pass, shard, batch.slice_map(), clustered);
                               });
  std::vector<std::uint64_t> sums(counters);
  for (const auto& worker : workers)
    std::ranges::transform(sums, worker->counters(counters), sums.begin(), std::plus());
  work.team.sum(sums);
  return sums;
}

}  // namespace calsweep::engine
