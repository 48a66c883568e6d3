// Slices that are worked on together, and the shards in which their rows reach the device.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/store/stored_rows.hpp"

namespace calsweep::engine {

/// Joins neighbouring buckets for as long as their loads add up to at most `wanted`.
std::vector<kernels::IndexRange> join_buckets(std::span<const std::uint64_t> loads,
                                              std::uint64_t wanted);

class Batch {
 public:
  Batch(const StoredRows& rows, std::span<const slicing::Slice> slices, Workspace& work);

  [[nodiscard]] std::size_t size() const { return slices_.size(); }
  [[nodiscard]] const slicing::Slice& operator[](std::size_t at) const { return slices_[at]; }
  [[nodiscard]] Shelves shelves() const { return shelves_; }
  /// The slices of each atom, for the host and for the device.
  [[nodiscard]] std::span<const std::uint32_t> slices_of(AtomId atom) const {
    return {members_.data() + starts_[atom], members_.data() + starts_[atom + 1]};
  }
  [[nodiscard]] const kernels::SliceMap& slice_map() const { return slice_map_; }

  /// Called from many threads at once. No two calls share a worker at the same time.
  using ShardTask =
      std::function<void(const kernels::Shard&, kernels::IndexRange pages, int worker)>;
  /// Each of this rank's shards of whole pages, in no order.
  void for_each_page_shard(const ShardTask& task) const;

  const StoredRows& rows;

 private:
  std::span<const slicing::Slice> slices_;
  Workspace& work_;
  Shelves shelves_;
  std::vector<std::uint32_t> starts_, members_;
  std::vector<kernels::MassScale> scales_;
  std::unique_ptr<kernels::Inputs> inputs_;
  kernels::SliceMap slice_map_;
  /// The slices of an atom by which shards are sized.
  std::size_t keys_in_row_;
};

}  // namespace calsweep::engine
