// From a shard's forecasts to tallies: write a key for each forecast in each of its slices, sort
// the keys, and add up those at one position. Each piece's tallies are joined to the earlier ones.
#pragma once

#include <thrust/iterator/transform_iterator.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>

#include <array>
#include <bit>
#include <span>
#include <utility>

#include "kernels/shared/tally_kernels.hpp"
#include "kernels/stages/scans.hpp"

namespace calsweep::kernels {

template <class Device>
class Tallier {
 public:
  using Key = typename Device::PageKey;

  Tallier(Device& device, RowLoader<Device>& loader) : device_(device), loader_(loader) {}

  /// The tallies stay on the device until the next call.
  Tallies<Key> tally(const Shard& shard, IndexRange pages, std::span<const CountedKey> counted,
                     const SliceMap& slices) {
    slices_ = slices;
    weighted_ = shard.format.weight;
    all_ = {.format = {pages.first * kPageTicks,
                       kPageBits + static_cast<int>(std::bit_width(pages.size - 1))}};
    key_bits_ =
        static_cast<int>(std::bit_width(slices.slices - 1)) + all_.format.tick_bits + kOutcomeBits;
    expect(key_bits_ <= static_cast<int>(8 * sizeof(Key)), "a slice and a tick fit in a sort key");
    expect(!weighted_ || counted.empty(), "forecasts with weights are stored as rows");
    loader_.for_each_piece(shard, [&](LoadedRows rows) { add_rows(rows); });
    for (std::size_t first = 0; first < counted.size(); first += shard.piece_rows) {
      const auto some = counted.subspan(first, std::min(shard.piece_rows, counted.size() - first));
      add_keys(write_keys(device_.stage(some, counted_), some.size(), true));
    }
    return all_;
  }

 private:
  template <class T>
  using Array = typename Device::template Array<T>;

  struct Keys {
    Key* keys;
    std::uint64_t* values;
    std::size_t size;
  };

  struct TallyRoom {
    Array<Key> positions;
    Array<Tally> rows, masses;
    Array<WeightTally> weights;
  };

  void add_rows(LoadedRows rows) {
    if (rows.format.words() > 1) return add_keys(write_keys(rows, rows.size, weighted_));
    Key* keys = device_.room(keys_, rows.size);
    device_.for_each(rows.size, WriteKeysOfOneSlice<Key>{rows.words, all_.format.first_tick, keys});
    add_keys({keys, nullptr, rows.size});
  }

  template <class Forecasts>
  Keys write_keys(Forecasts forecasts, std::size_t count, bool with_values) {
    std::uint64_t* ends = device_.room(key_ends_, count);
    device_.for_each(count, CountKeys<Forecasts>{forecasts, slices_, ends});
    running_sums(device_, ends, count);
    const std::size_t size = device_.read(ends + count - 1);
    const Keys keys = {device_.room(keys_, size),
                       with_values ? device_.room(values_, size) : nullptr, size};
    device_.for_each(count, WriteKeys<Forecasts, Key>{forecasts, slices_, all_.format, ends,
                                                      keys.keys, keys.values});
    return keys;
  }

  void add_keys(Keys keys) {
    if (keys.size == 0) return;
    expect(all_.size + keys.size < std::size_t{1} << 31,
           "a shard's tallies can be numbered in 31 bits");
    if (keys.values != nullptr) {
      device_.sort_pairs(keys.keys, keys.values, keys.size, key_bits_);
    } else {
      device_.sort(keys.keys, keys.size, key_bits_);
    }
    if (all_.size == 0) {
      all_ = add_up(keys, rooms_[in_use_ = 0]);
    } else {
      join(add_up(keys, piece_room_));
    }
  }

  Tallies<Key> room_for(std::size_t size, TallyRoom& room) {
    Tally* rows = device_.room(room.rows, size);
    return {all_.format,
            static_cast<std::uint32_t>(size),
            device_.room(room.positions, size),
            rows,
            weighted_ ? device_.room(room.masses, size) : rows,
            weighted_ ? device_.room(room.weights, size) : nullptr};
  }

  Tallies<Key> add_up(Keys sorted, TallyRoom& room) {
    Tallies<Key> tallies = room_for(sorted.size, room);
    const thrust::counting_iterator<std::uint32_t> indices(0);
    const auto positions =
        thrust::make_transform_iterator(indices, PositionOfKey<Key>{sorted.keys});
    const auto add_by_position = [&](const auto& value_of_key, auto* sums) {
      const auto ends = device_.with_thrust([&](auto policy) {
        return thrust::reduce_by_key(policy, positions, positions + sorted.size,
                                     thrust::make_transform_iterator(indices, value_of_key),
                                     tallies.positions, sums, SamePosition{}, AddTallies{});
      });
      tallies.size = static_cast<std::uint32_t>(ends.first - tallies.positions);
    };
    add_by_position(TallyOfKey<Key>{sorted.keys, weighted_ ? nullptr : sorted.values},
                    tallies.rows);
    if (!weighted_) return tallies;
    add_by_position(TallyOfKey<Key>{sorted.keys, nullptr, sorted.values}, tallies.masses);
    add_by_position(WeightTallyOfKey<Key>{sorted.keys, sorted.values}, tallies.weights);
    return tallies;
  }

  void join(const Tallies<Key>& later) {
    const std::uint32_t size = all_.size + later.size;
    Key* positions = device_.room(keys_, size);
    std::uint32_t* order = device_.room(order_, size);
    const thrust::counting_iterator<std::uint32_t> numbers(0);
    device_.with_thrust([&](auto policy) {
      return thrust::merge_by_key(policy, all_.positions, all_.positions + all_.size,
                                  later.positions, later.positions + later.size, numbers,
                                  numbers + all_.size, positions, order);
    });
    std::uint32_t* firsts = device_.room(firsts_, size);
    const Tallies<Key> joined = room_for(
        list_indices(device_, size, StartsRun<Key>{positions}, firsts), rooms_[in_use_ ^= 1]);
    device_.for_each(joined.size, JoinTallies<Key>{all_, later, joined, order, firsts});
    all_ = joined;
  }

  Device& device_;
  RowLoader<Device>& loader_;
  SliceMap slices_;
  bool weighted_ = false;
  int key_bits_ = 0;
  Tallies<Key> all_ = {};
  std::array<TallyRoom, 2> rooms_;  ///< `all_` moves from one to the other at each join.
  std::size_t in_use_ = 0;
  TallyRoom piece_room_;
  Array<Key> keys_;
  Array<std::uint64_t> values_, key_ends_;
  Array<CountedKey> counted_;
  Array<std::uint32_t> order_, firsts_;
};

}  // namespace calsweep::kernels
