#include "engine/store/batch.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/parallel.hpp"

namespace calsweep::engine {

Batch::Batch(const StoredRows& stored, std::span<const slicing::Slice> slices, Workspace& work)
    : rows(stored),
      slices_(slices),
      work_(work),
      shelves_{kShelves, kShelves},
      starts_(rows.catalog.atoms + 2),
      inputs_(work.backend.inputs()) {
  std::uint32_t last_shelf = 0;
  for (const slicing::Slice& slice : slices_) {
    for (const AtomId atom : slice.atoms) {
      ++starts_[atom + 2];
      shelves_.first = std::min<std::uint32_t>(shelves_.first, rows.shelf_of_atom[atom]);
      last_shelf = std::max<std::uint32_t>(last_shelf, rows.shelf_of_atom[atom]);
    }
  }
  shelves_.end = std::max(shelves_.first, last_shelf + 1);
  const std::uint32_t most_for_atom = std::max(1U, std::ranges::max(starts_));
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  for (std::uint32_t index = 0; index < size(); ++index) {
    for (const AtomId atom : slices_[index].atoms) members_[starts_[atom + 1]++] = index;
  }
  slice_map_ = {(*inputs_)(starts_), (*inputs_)(members_), static_cast<std::uint32_t>(size()),
                most_for_atom};
  if (rows.weighted()) {
    for (const slicing::Slice& slice : slices_) scales_.push_back(rows.scale_of(slice));
    slice_map_.scales = (*inputs_)(scales_);
  }
  // Rows that stay on a device must come in the same shards for every batch.
  keys_in_row_ = work.sizes.whole_axis ? rows.most_slices_of_atom : most_for_atom;
  if (rows.weighted()) keys_in_row_ *= 2;  // Their masses take as much room again.
  if (work.sizes.whole_axis) shelves_ = {};
}

std::uint64_t Batch::keys_in_largest_bucket() const {
  std::uint64_t most = 0;
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket)
    most = std::max(most, rows.by_cluster.rows(bucket, shelves_));
  return std::ranges::max(work_.team.gather_values(most)) * slice_map_.most_for_atom;
}

void Batch::for_each_page_shard(const ShardTask& task) const {
  std::vector<std::uint64_t> loads;
  for (std::uint32_t page = 0; page < kernels::kPages; ++page) {
    loads.push_back(rows.by_page.rows(page, shelves_) + rows.counted_in({page, 1}).size());
  }
  const std::uint64_t wanted = work_.sizes.whole_axis ? work_.sizes.shard_keys / keys_in_row_ : 0;
  for_each_shard(rows.by_page, shelves_, loads, wanted, work_.sizes.workers, task);
}

void Batch::for_each_cluster_shard(int workers, bool all_rows, const ShardTask& task) const {
  const Shelves shelves = all_rows ? Shelves() : shelves_;
  std::vector<std::uint64_t> loads;
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket)
    loads.push_back(rows.by_cluster.rows(bucket, shelves));
  for_each_shard(rows.by_cluster, shelves, loads, work_.sizes.shard_keys / keys_in_row_, workers,
                 task);
}

void Batch::for_each_shard(const RowStore& store, Shelves shelves,
                           std::span<const std::uint64_t> loads, std::uint64_t wanted, int workers,
                           const ShardTask& task) const {
  std::vector<kernels::IndexRange> shards;
  std::uint64_t load = 0;
  for (std::uint32_t bucket = 0; bucket < loads.size(); ++bucket) {
    if (loads[bucket] == 0) continue;
    if (shards.empty() || (load += loads[bucket]) > wanted) {
      shards.push_back({bucket, 0});
      load = loads[bucket];
    }
    shards.back().size = bucket + 1 - shards.back().first;
  }
  runtime::parallel_for(shards.size(), workers, [&](std::size_t at, int worker) {
    const kernels::IndexRange buckets = shards[at];
    kernels::Shard shard = {
        store.format(), 0, std::max<std::size_t>(work_.sizes.piece_keys / keys_in_row_, 1), {}, {}};
    for (std::size_t bucket = buckets.first; bucket < buckets.end(); ++bucket) {
      shard.rows += store.rows(bucket, shelves);
    }
    shard.read = [&](const RowStore::Take& take) {
      for (std::size_t bucket = buckets.first; bucket < buckets.end(); ++bucket)
        store.read(bucket, shelves, take);
    };
    if (work_.sizes.whole_axis) shard.identity = 2 * at + (store.format().cluster ? 1 : 0);
    task(shard, buckets, worker);
    work_.monitor.progress(static_cast<double>(at) / static_cast<double>(shards.size()));
  });
}

}  // namespace calsweep::engine
