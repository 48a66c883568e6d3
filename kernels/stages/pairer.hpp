// From a shard's rows to the sums of its pairs: list each row in its slices, sort, and match.
#pragma once

#include <bit>

#include "kernels/shared/pair_sums.hpp"
#include "kernels/shared/row_loader.hpp"

namespace calsweep::kernels {

/// A thread for each row.
struct ListPairedRows {
  /// Days count from 2^22 days before 1970, which is before any time that can be read.
  static constexpr int kDayBits = 23;

  LoadedRows rows;
  SliceMap slices;
  PairPass pass;
  ListedRow* listed;
  std::uint64_t* count;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const Row row = rows[at];
    const IndexRange own = slices.of(row.atom);
    if (own.size == 0) return;
    const auto day = static_cast<std::uint32_t>(
        row.time == kNoTime ? 0 : (row.time + (kTimeInDay << (kDayBits - 1))) / kTimeInDay);
    ListedRow* next = listed + fetch_add(*count, own.size);
    for (std::uint32_t member = own.first; member < own.end(); ++member) {
      const std::uint32_t slice = slices.members[member];
      const std::uint8_t side =
          pass.numbers_of_sides[slice * pass.catalog_sides + pass.side_of_atom[row.atom]];
      *next++ = {row.cluster, row.question, slices.mass_in(slice, row), day, row.key, slice, side};
    }
  }
};

/// Stable sorts by each of these in turn give the order of SortedRows.
enum class PairOrder : std::uint8_t { day_and_key, question, slice_and_side, cluster };

/// A thread for each listed row.
struct KeysOfListedRows {
  const ListedRow* listed;
  PairOrder by;
  std::uint64_t* order;
  std::uint64_t* keys;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    if (by == PairOrder::day_and_key) order[at] = at;
    const ListedRow& row = listed[order[at]];
    keys[at] = by == PairOrder::day_and_key      ? std::uint64_t{row.day} << 32 | row.key
               : by == PairOrder::question       ? row.question
               : by == PairOrder::slice_and_side ? std::uint64_t{row.slice} << 8 | row.side
                                                 : row.cluster;
  }
};

/// Matches need whole clusters, so it joins a shard's pieces.
template <class Device>
class Pairer {
 public:
  Pairer(Device& device, RowLoader<Device>& loader) : device_(device), loader_(loader) {}

  void count(const PairPass& pass, const Shard& shard, const SliceMap& slices, const CellMap& cells,
             std::uint64_t* counters) {
    const SortedRows rows = sorted_rows(pass, shard, slices);
    const ClusterLists lists = {device_.room(sides_, rows.size), device_.room(days_, rows.size),
                                device_.room(equal_rows_, rows.size),
                                device_.room(bin_sums_, rows.size)};
    if (pass.centres == nullptr) {
      device_.for_each(rows.size, VisitPairs<AddPairTotals>{rows, cells, pass, lists, counters});
    } else {
      device_.for_each(rows.size, VisitPairs<AddPairSpread>{rows, cells, pass, lists, counters});
    }
  }

 private:
  template <class T>
  using Array = typename Device::template Array<T>;

  // The sort has a second copy of the keys and the order.
  static_assert(sizeof(ListedRow) + 4 * sizeof(std::uint64_t) + sizeof(SideInCluster) +
                    sizeof(SideDay) + sizeof(EqualRows) + sizeof(BinSum) <=
                PairPass::kBytesInKey);

  SortedRows sorted_rows(const PairPass& pass, const Shard& shard, const SliceMap& slices) {
    const std::size_t capacity = shard.rows * slices.most_for_atom;
    expect(capacity < std::size_t{1} << 31, "a shard's listed rows can be numbered in 31 bits");
    ListedRow* listed = device_.room(listed_, capacity);
    std::uint64_t* count = device_.zero(count_, 1);
    loader_.for_each_piece(shard, [&](LoadedRows rows) {
      device_.for_each(rows.size, ListPairedRows{rows, slices, pass, listed, count});
    });
    const auto size = static_cast<std::uint32_t>(device_.read(count));
    std::uint64_t* order = device_.room(order_, size);
    std::uint64_t* keys = device_.room(keys_, size);
    const auto sort = [&](PairOrder by, int bits) {
      device_.for_each(size, KeysOfListedRows{listed, by, order, keys});
      device_.sort_pairs(keys, order, size, bits);
    };
    sort(PairOrder::day_and_key, 32 + (shard.format.time ? ListPairedRows::kDayBits : 0));
    if (shard.format.question) sort(PairOrder::question, 64);
    sort(PairOrder::slice_and_side, 8 + static_cast<int>(std::bit_width(slices.slices)));
    sort(PairOrder::cluster, 64);
    return {listed, order, size};
  }

  Device& device_;
  RowLoader<Device>& loader_;
  Array<ListedRow> listed_;
  Array<std::uint64_t> count_, order_, keys_;
  Array<SideInCluster> sides_;
  Array<SideDay> days_;
  Array<EqualRows> equal_rows_;
  Array<BinSum> bin_sums_;
};

}  // namespace calsweep::kernels
