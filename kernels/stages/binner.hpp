// From a shard's forecasts to the segments of every slice in a batch: sort, tally, cut and sum.
#pragma once

#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>

#include <bit>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/shared/binning_kernels.hpp"
#include "kernels/shared/weighing_kernels.hpp"

namespace calsweep::kernels {

template <class Device>
class Binner {
 public:
  Binner(Device& device, RowLoader<Device>& loader) : device_(device), loader_(loader) {}

  void start(const SliceMap& slices, const CutPlan& cuts) {
    slices_ = slices;
    cuts_ = cuts;
    device_.zero(distinct_seen_, slices.slices);
  }

  Segments bin(const Shard& shard, IndexRange pages, std::span<const CountedKey> counted) {
    format_ = {pages.first * kPageTicks,
               kPageBits + static_cast<int>(std::bit_width(pages.size - 1))};
    key_bits_ =
        static_cast<int>(std::bit_width(slices_.slices - 1)) + format_.tick_bits + kOutcomeBits;
    expect(key_bits_ <= static_cast<int>(8 * sizeof(Key)), "a slice and a tick fit in a sort key");
    tallies_.size = 0;
    loader_.for_each_piece(shard, [&](LoadedRows rows) { add_rows(rows); });
    for (std::size_t first = 0; first < counted.size(); first += shard.piece_rows) {
      add_counted(counted.subspan(first, std::min(shard.piece_rows, counted.size() - first)));
    }
    if (tallies_.size == 0) return {};
    if (shard.format.weight) weigh(shard);
    return segments(shard);
  }

 private:
  using Key = typename Device::PageKey;
  template <class T>
  using Array = typename Device::template Array<T>;

  struct Tallies {
    Array<Key> positions;
    Array<Tally> values;
    std::uint32_t size = 0;
  };

  KeyWriter<Key> key_writer(std::size_t forecasts) {
    return {slices_, format_, device_.room(keys_, forecasts * slices_.most_for_atom),
            device_.zero(key_count_, 1)};
  }

  void add_rows(LoadedRows rows) {
    const KeyWriter<Key> writer = key_writer(rows.size);
    std::size_t size = rows.size;
    if (rows.format.words() > 1) {
      device_.for_each(rows.size, KeysOfRows<Key>{rows, writer});
      size = device_.read(writer.count);
    } else {
      device_.for_each(rows.size, KeysOfOneSlice<Key>{rows.words, format_.first_tick, writer.keys});
    }
    device_.sort(writer.keys, size, key_bits_);
    add_sorted({writer.keys}, size);
  }

  void add_counted(std::span<const CountedKey> counted) {
    const KeyWriter<Key> writer = key_writer(counted.size());
    std::uint64_t* counts = device_.room(counts_, counted.size() * slices_.most_for_atom);
    device_.for_each(counted.size(),
                     KeysOfCounted<Key>{device_.stage(counted, counted_), writer, counts});
    const std::size_t size = device_.read(writer.count);
    device_.sort_pairs(writer.keys, counts, size, key_bits_);
    add_sorted({writer.keys, counts}, size);
  }

  void add_sorted(SortedForecasts<Key> sorted, std::size_t size) {
    if (size == 0) return;
    if (tallies_.size == 0) return tally(sorted, size, tallies_);
    tally(sorted, size, added_);
    size = tallies_.size + added_.size;
    Key* positions = device_.room(merged_.positions, size);
    Tally* values = device_.room(merged_.values, size);
    device_.with_thrust([&](auto policy) {
      return thrust::merge_by_key(policy, tallies_.positions.data(),
                                  tallies_.positions.data() + tallies_.size,
                                  added_.positions.data(), added_.positions.data() + added_.size,
                                  tallies_.values.data(), added_.values.data(), positions, values);
    });
    tally({positions, nullptr, values}, size, tallies_);
  }

  void tally(SortedForecasts<Key> sorted, std::size_t size, Tallies& into) {
    expect(size < std::size_t{1} << 31, "a shard's tallies can be numbered in 31 bits");
    const thrust::counting_iterator<std::uint32_t> indices(0);
    const auto positions = thrust::make_transform_iterator(indices, PositionAt<Key>{sorted});
    Key* distinct = device_.room(into.positions, size);
    Tally* sums = device_.room(into.values, size);
    const auto ends = device_.with_thrust([&](auto policy) {
      return thrust::reduce_by_key(policy, positions, positions + size,
                                   thrust::make_transform_iterator(indices, TallyAt<Key>{sorted}),
                                   distinct, sums, SameKey{}, AddTallies{});
    });
    into.size = static_cast<std::uint32_t>(ends.first - distinct);
  }

  /// Lists the tallies that `starts_` marks, and returns how many there are.
  std::uint32_t list_marked(Array<std::uint32_t>& list) {
    const thrust::counting_iterator<std::uint32_t> indices(0);
    std::uint32_t* first = device_.room(list, tallies_.size);
    return static_cast<std::uint32_t>(device_.with_thrust([&](auto policy) {
      return thrust::copy_if(policy, indices, indices + tallies_.size, starts_.data(), first,
                             IsMarked{});
    }) - first);
  }

  void weigh(const Shard& shard) {
    Tally* masses = device_.zero(masses_, tallies_.size);
    WeightCounters* counters = device_.zero(weight_counters_, tallies_.size);
    loader_.for_each_piece(shard, [&](LoadedRows rows) {
      device_.for_each(rows.size,
                       WeighTallies<Key>{rows, slices_, format_, tallies_.positions.data(),
                                         tallies_.size, masses, counters});
    });
  }

  Segments segments(const Shard& shard) {
    const std::uint32_t size = tallies_.size;
    const Key* positions = tallies_.positions.data();
    const Tally* rows = tallies_.values.data();
    std::uint8_t* starts = device_.room(starts_, size);
    device_.for_each(size, MarkPages<Key>{positions, starts});
    const std::uint32_t pages = list_marked(firsts_);
    device_.for_each(
        pages, ChooseCuts<Key>{cuts_, format_, positions, rows,
                               shard.format.weight ? masses_.data() : rows, size, firsts_.data(),
                               pages, device_.room(hull_points_, hull_room(size, pages)),
                               distinct_seen_.data(), starts});
    const std::uint32_t count = list_marked(firsts_);
    // A segment is as large as many keys.
    const std::size_t most = shard.piece_rows / 8 + 1;
    Segments segments;
    segments.rows = summed<SumSegments<Key>>(rows, count, most, sums_);
    if (!shard.format.weight) return segments;
    segments.masses = summed<SumSegments<Key>>(masses_.data(), count, most, sums_);
    segments.weights = summed<SumWeights<Key>>(weight_counters_.data(), count, most, weight_sums_);
    return segments;
  }

  /// Has the kernel add up `values` for each of `count` segments, `most` at a time.
  template <class Kernel, class Value, class Sum>
  std::vector<Sum> summed(const Value* values, std::uint32_t count, std::size_t most,
                          Array<Sum>& room) {
    std::vector<Sum> all(count);
    for (std::uint32_t first = 0; first < count; first += most) {
      const auto some = std::span(all).subspan(first, std::min<std::size_t>(most, count - first));
      Sum* sums = device_.room(room, some.size());
      device_.for_each(some.size(),
                       Kernel{format_, tallies_.positions.data(), values, tallies_.size,
                              firsts_.data() + first, count - first, sums});
      device_.copy_out(sums, some);
    }
    return all;
  }

  Device& device_;
  RowLoader<Device>& loader_;
  SliceMap slices_;
  CutPlan cuts_;
  Positions format_ = {};
  int key_bits_ = 0;
  Tallies tallies_, added_, merged_;
  Array<Key> keys_;
  Array<CountedKey> counted_;
  Array<std::uint64_t> counts_, key_count_, distinct_seen_;
  Array<std::uint8_t> starts_;
  Array<std::uint32_t> firsts_;
  Array<HullPoint> hull_points_;
  Array<Segment> sums_;
  Array<Tally> masses_;
  Array<WeightCounters> weight_counters_;
  Array<WeightSums> weight_sums_;
};

}  // namespace calsweep::kernels
