#include "engine/store/batch.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/parallel.hpp"

namespace calsweep::engine {

std::vector<kernels::IndexRange> join_buckets(std::span<const std::uint64_t> loads,
                                              std::uint64_t wanted) {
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
  return shards;
}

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
  const bool has_every_atom = std::ranges::count(starts_, 0) == 2;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  for (std::uint32_t index = 0; index < size(); ++index) {
    for (const AtomId atom : slices_[index].atoms) members_[starts_[atom + 1]++] = index;
  }
  slice_map_ = {(*inputs_)(starts_), (*inputs_)(members_), static_cast<std::uint32_t>(size()),
                most_for_atom};
  slice_map_.has_every_atom = has_every_atom;
  if (rows.weighted()) {
    for (const slicing::Slice& slice : slices_) scales_.push_back(rows.scale_of(slice));
    slice_map_.scales = (*inputs_)(scales_);
  }
  // Rows that stay on a device must come in the same shards for every batch.
  keys_in_row_ = work.sizes.whole_axis ? rows.most_slices_of_atom : most_for_atom;
  if (rows.weighted()) keys_in_row_ *= 2;  // Their masses take as much room again.
  if (work.sizes.whole_axis) shelves_ = {};
}

void Batch::for_each_page_shard(const ShardTask& task) const {
  const RowStore& store = rows.by_page;
  std::vector<std::uint64_t> loads;
  for (std::uint32_t page = 0; page < kernels::kPages; ++page) {
    loads.push_back(store.rows(page, shelves_) + rows.counted_in({page, 1}).size());
  }
  const std::vector<kernels::IndexRange> shards =
      join_buckets(loads, work_.sizes.whole_axis ? work_.sizes.shard_keys / keys_in_row_ : 0);
  runtime::parallel_for(shards.size(), work_.sizes.workers, [&](std::size_t at, int worker) {
    const kernels::IndexRange pages = shards[at];
    kernels::Shard shard = {
        store.format(), 0, std::max<std::size_t>(work_.sizes.piece_keys / keys_in_row_, 1), {}, {}};
    for (std::size_t page = pages.first; page < pages.end(); ++page) {
      shard.rows += store.rows(page, shelves_);
    }
    shard.read = [&](const RowStore::Take& take) {
      for (std::size_t page = pages.first; page < pages.end(); ++page)
        store.read(page, shelves_, take);
    };
    if (work_.sizes.whole_axis) shard.identity = at;
    task(shard, pages, worker);
    work_.reporter.progress(static_cast<double>(at) / static_cast<double>(shards.size()));
  });
}

}  // namespace calsweep::engine
