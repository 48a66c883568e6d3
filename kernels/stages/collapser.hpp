// From a shard's rows to its entries: number the clusters, find each row's totals, sort, and count.
#pragma once

#include <thrust/iterator/constant_iterator.h>
#include <thrust/reduce.h>

#include <bit>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/shared/row_loader.hpp"

namespace calsweep::kernels {

/// A thread for each row. A hash table gives the clusters numbers from 0, in no order.
struct NumberClusters {
  LoadedRows rows;
  SliceMap slices;
  bool every_row;  ///< Also those in no slice of the batch.
  std::uint32_t slot_mask;
  std::uint64_t* slots;  ///< Two more than the mask: for the hash 0, which marks a free slot.
  std::uint32_t* number_of_slot;
  std::uint32_t* slot_of_row;
  std::uint64_t* hashes;
  std::uint64_t* count;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const Row row = rows[at];
    if (!every_row && slices.of(row.atom).size == 0) return;
    const std::uint64_t mark = row.cluster != 0 ? row.cluster : 1;
    std::uint32_t slot = row.cluster != 0 ? row.cluster & slot_mask : slot_mask + 1;
    std::uint64_t held = 0;
    while ((held = claim(slots[slot], mark)) != mark && held != 0) slot = (slot + 1) & slot_mask;
    slot_of_row[at] = slot;
    if (held != 0) return;
    const auto number = static_cast<std::uint32_t>(fetch_add(*count, 1));
    number_of_slot[slot] = number;
    hashes[number] = row.cluster;
  }
};

/// A thread for each row. It lists the key of an entry for each of the row's slices.
struct KeysOfEntries {
  LoadedRows rows;
  SliceMap slices;
  CellMap cells;
  int total_bits;
  const std::uint32_t* number_of_slot;
  const std::uint32_t* slot_of_row;
  std::uint64_t* earlinesses;
  std::uint64_t* keys;
  std::uint64_t* count;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const Row row = rows[at];
    const IndexRange own = slices.of(row.atom);
    if (own.size == 0 && earlinesses == nullptr) return;
    const std::uint64_t cluster = number_of_slot[slot_of_row[at]];
    if (earlinesses != nullptr) raise_to(earlinesses[cluster], earliness(row.deadline));
    std::uint64_t* key = keys + (rows.format.atom ? fetch_add(*count, own.size) : at);
    for (std::uint32_t member = own.first; member < own.end(); ++member) {
      *key++ = cluster << total_bits | cells.total_of(slices.members[member], row.key);
    }
  }
};

/// A thread for each entry. It notes where each cluster's entries start and end.
struct BoundClusters {
  Entries entries;
  std::uint32_t* bounds;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const std::uint32_t cluster = entries.cluster(at);
    if (at == 0 || entries.cluster(at - 1) != cluster) bounds[2 * cluster] = at;
    if (at + 1 == entries.size || entries.cluster(at + 1) != cluster)
      bounds[2 * cluster + 1] = at + 1;
  }
};

/// A thread for each row. It adds the row's mass to its entry in each of its slices.
struct WeighEntries {
  LoadedRows rows;
  SliceMap slices;
  CellMap cells;
  Entries entries;
  const std::uint32_t* bounds;
  const std::uint32_t* number_of_slot;
  const std::uint32_t* slot_of_row;  ///< Null if pieces were joined. Clusters then rise by hash.
  std::uint64_t* masses;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const Row row = rows[at];
    const IndexRange own = slices.of(row.atom);
    if (own.size == 0) return;
    const std::uint32_t cluster = slot_of_row != nullptr
                                      ? number_of_slot[slot_of_row[at]]
                                      : first_not({0, entries.clusters}, [&](std::uint32_t other) {
                                          return entries.hashes[other] < row.cluster;
                                        });
    const IndexRange of_cluster = {bounds[2 * cluster],
                                   bounds[2 * cluster + 1] - bounds[2 * cluster]};
    for (std::uint32_t member = own.first; member < own.end(); ++member) {
      const std::uint32_t total = cells.total_of(slices.members[member], row.key);
      const std::size_t entry =
          first_not(of_cluster, [&](std::uint32_t other) { return entries.total(other) < total; });
      const std::uint64_t mass = slices.mass_in(slices.members[member], row);
      add(masses[2 * entry], mass);
      add(masses[2 * entry + 1], coarse_mass(mass));
    }
  }
};

template <class Device>
class Collapser {
 public:
  Collapser(Device& device, RowLoader<Device>& loader) : device_(device), loader_(loader) {}

  Entries collapse(const Shard& shard, const SliceMap& slices, const CellMap& cells, bool timed) {
    expect(cells.totals < 1U << 31, "a batch's totals can be numbered in 31 bits");
    entries_ = {.total_bits = static_cast<int>(std::bit_width(cells.totals))};
    // A bucket that is too large for one piece is rare, so the host joins its pieces.
    std::vector<Entry> earlier;
    std::vector<LoadedRows> pieces;
    loader_.for_each_piece(shard, [&](LoadedRows rows) {
      pieces.push_back(rows);
      if (entries_.clusters > 0) merge_entries(earlier, fetch(timed));
      collapse_piece(rows, slices, cells, timed);
    });
    if (pieces.size() > 1) {
      merge_entries(earlier, fetch(timed));
      load(earlier, timed);
    }
    if (shard.format.weight && entries_.size > 0) weigh(shard, pieces, slices, cells);
    return entries_;
  }

  /// The last shard's entries. With `bare_clusters`, a cluster with none has one of no rows.
  std::vector<Entry> fetch(bool bare_clusters) {
    const auto keys = copy_of(entries_.keys, entries_.size);
    const auto rows = copy_of(entries_.rows, entries_.size);
    const auto hashes = copy_of(entries_.hashes, entries_.clusters);
    auto earlinesses = copy_of(entries_.earlinesses, entries_.earlinesses ? entries_.clusters : 0);
    earlinesses.resize(hashes.size());
    const Entries on_host = {keys.data(), rows.data(), entries_.size, entries_.total_bits};
    std::vector<Entry> list;
    for (std::uint32_t cluster = 0, at = 0; cluster < hashes.size(); ++cluster) {
      const std::uint32_t first = at;
      for (; at < on_host.size && on_host.cluster(at) == cluster; ++at) {
        list.push_back({hashes[cluster], earlinesses[cluster], on_host.total(at), rows[at]});
      }
      if (bare_clusters && at == first)
        list.push_back({hashes[cluster], earlinesses[cluster], 0, 0});
    }
    return list;
  }

 private:
  template <class T>
  using Array = typename Device::template Array<T>;

  template <class T>
  std::vector<T> copy_of(const T* values, std::size_t size) {
    std::vector<T> copy(size);
    device_.copy_out(values, std::span(copy));
    return copy;
  }

  void collapse_piece(LoadedRows rows, const SliceMap& slices, const CellMap& cells, bool timed) {
    const std::uint32_t slots = std::bit_ceil(rows.size + rows.size / 4 + 1);
    std::uint64_t* counts = device_.zero(counts_, 2);
    const NumberClusters numbering = {rows,
                                      slices,
                                      timed,
                                      slots - 1,
                                      device_.zero(slots_, slots + 1),
                                      device_.room(number_of_slot_, slots + 1),
                                      device_.room(slot_of_row_, rows.size),
                                      device_.room(hashes_, rows.size),
                                      counts};
    device_.for_each(rows.size, numbering);
    std::uint64_t* earlinesses = timed ? device_.zero(earlinesses_, rows.size) : nullptr;
    std::uint64_t* keys = device_.room(keys_, std::size_t{rows.size} * slices.most_for_atom);
    device_.for_each(
        rows.size, KeysOfEntries{rows, slices, cells, entries_.total_bits, numbering.number_of_slot,
                                 numbering.slot_of_row, earlinesses, keys, counts + 1});
    const std::vector<std::uint64_t> counted = copy_of(counts, 2);
    const std::size_t size = rows.format.atom ? counted[1] : rows.size;
    expect(size < std::size_t{1} << 31, "a piece's entries can be numbered in 31 bits");

    device_.sort(keys, size, static_cast<int>(std::bit_width(counted[0])) + entries_.total_bits);
    std::uint64_t* distinct = device_.room(distinct_keys_, size);
    std::uint32_t* sizes = device_.room(rows_, size);
    const auto ends = device_.with_thrust([&](auto policy) {
      return thrust::reduce_by_key(policy, keys, keys + size,
                                   thrust::constant_iterator<std::uint32_t>(1), distinct, sizes);
    });
    entries_ = {distinct,
                sizes,
                static_cast<std::uint32_t>(ends.first - distinct),
                entries_.total_bits,
                numbering.hashes,
                earlinesses,
                static_cast<std::uint32_t>(counted[0])};
  }

  /// A shard's only piece is still on the device.
  void weigh(const Shard& shard, std::span<const LoadedRows> pieces, const SliceMap& slices,
             const CellMap& cells) {
    std::uint32_t* bounds = device_.room(bounds_, 2 * std::size_t{entries_.clusters});
    device_.for_each(entries_.size, BoundClusters{entries_, bounds});
    std::uint64_t* masses = device_.zero(masses_, 2 * std::size_t{entries_.size});
    const auto add_masses = [&](LoadedRows rows) {
      device_.for_each(rows.size,
                       WeighEntries{rows, slices, cells, entries_, bounds, number_of_slot_.data(),
                                    pieces.size() == 1 ? slot_of_row_.data() : nullptr, masses});
    };
    if (pieces.size() == 1) {
      add_masses(pieces[0]);
    } else {
      loader_.for_each_piece(shard, add_masses);
    }
    entries_.masses = masses;
  }

  void load(std::span<const Entry> list, bool timed) {
    std::vector<std::uint64_t> keys, hashes, earlinesses;
    std::vector<std::uint32_t> rows;
    for (const Entry& entry : list) {
      if (hashes.empty() || hashes.back() != entry.cluster) {
        hashes.push_back(entry.cluster);
        earlinesses.push_back(0);
      }
      earlinesses.back() = std::max(earlinesses.back(), entry.earliness);
      if (entry.rows == 0) continue;
      keys.push_back((hashes.size() - 1) << entries_.total_bits | entry.total);
      rows.push_back(entry.rows);
    }
    const auto upload = [&]<class T>(const std::vector<T>& values, Array<T>& array) {
      device_.copy_in(device_.room(array, values.size()), std::span(values));
      return array.data();
    };
    entries_ = {upload(keys, distinct_keys_),
                upload(rows, rows_),
                static_cast<std::uint32_t>(keys.size()),
                entries_.total_bits,
                upload(hashes, hashes_),
                timed ? upload(earlinesses, earlinesses_) : nullptr,
                static_cast<std::uint32_t>(hashes.size())};
  }

  Device& device_;
  RowLoader<Device>& loader_;
  Entries entries_;
  Array<std::uint64_t> counts_, slots_, hashes_, earlinesses_, keys_, distinct_keys_, masses_;
  Array<std::uint32_t> number_of_slot_, slot_of_row_, rows_, bounds_;
};

}  // namespace calsweep::kernels
