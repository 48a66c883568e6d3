// From a shard's forecasts to the segments of every slice in a batch: tally, cut and sum.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/shared/cut_kernels.hpp"
#include "kernels/shared/segment_kernels.hpp"
#include "kernels/stages/tallier.hpp"

namespace calsweep::kernels {

template <class Device>
class Binner {
 public:
  Binner(Device& device, RowLoader<Device>& loader) : device_(device), tallier_(device, loader) {}

  void start(const SliceMap& slices, const CutPlan& cuts) {
    slices_ = slices;
    cuts_ = cuts;
    device_.zero(distinct_seen_, slices.slices);
  }

  Segments bin(const Shard& shard, IndexRange pages, std::span<const CountedKey> counted) {
    const Tallies<Key> tallies = tallier_.tally(shard, pages, counted, slices_);
    if (tallies.size == 0) return {};
    const std::uint32_t count = cut(tallies);
    // A segment is as large as many keys.
    const std::size_t most = shard.piece_rows / 8 + 1;
    Segments segments;
    segments.masses = summed(SegmentOfTallies<Key, kStretch>{tallies}, count, most, segment_room_);
    if (!shard.format.weight) return segments;
    segments.weights = summed(WeightSumsOfTallies<Key>{tallies}, count, most, weight_room_);
    return segments;
  }

 private:
  using Key = typename Device::PageKey;
  template <class T>
  using Array = typename Device::template Array<T>;

  /// A GPU needs many short pieces of work. A CPU's thread takes everything as one
  /// piece, and has its vectors within a stretch of tallies.
  static constexpr std::uint32_t kThreadTallies = Device::kManyThreads ? kHullStride : 1U << 31;
  static constexpr std::uint32_t kStretch = Device::kManyThreads ? 1 : OutcomeList::kMostTallies;

  template <class Sum>
  struct SumRoom {
    Array<Sum> sums, carries;
  };

  Strips<Key> measure_strips(const Tallies<Key>& tallies) {
    std::uint32_t* firsts = device_.room(firsts_, tallies.size);
    const std::uint32_t count =
        list_indices(device_, tallies.size,
                     StartsRun<Key>{tallies.positions, kPageBits, kThreadTallies}, firsts);
    const Strips<Key> strips = {tallies,
                                firsts,
                                count,
                                device_.room(by_size_, count),
                                device_.room(leaders_, count),
                                device_.room(resolved_, count),
                                device_.room(hulls_, count)};
    std::uint64_t* sizes = device_.room(strip_sizes_, count);
    device_.for_each(count, MeasureStrips<Key>{strips, sizes});
    device_.sort_pairs(sizes, strips.by_size, count, MeasureStrips<Key>::kSizeBits);
    running_sums(device_, strips.resolved_through, count);
    return strips;
  }

  /// Lists each segment's first tally in `firsts_`, and returns how many there are.
  std::uint32_t cut(const Tallies<Key>& tallies) {
    const Strips<Key> strips = measure_strips(tallies);
    std::uint8_t* marks = device_.zero(marks_, tallies.size);
    HullPoint* points = device_.room(hull_points_, hull_room(tallies.size, strips.count));
    device_.for_each(strips.count,
                     CutStrips<Key>{cuts_, strips, points, distinct_seen_.data(), marks});
    for (std::uint64_t group = 1; group < strips.count; group *= JoinHulls::kGroups) {
      device_.for_each((strips.count - 1) / (group * JoinHulls::kGroups) + 1,
                       JoinHulls{strips.leaders, strips.hulls, strips.count, group});
    }
    device_.for_each(strips.count, MarkIsotonicCuts<Key>{strips, cuts_.isotonic_edges, marks});
    return list_indices(device_, tallies.size, StartsSegment{marks}, firsts_.data());
  }

  /// The sums of `count` segments, which are made `most` at a time.
  template <class OfTallies, class Sum>
  std::vector<Sum> summed(const OfTallies& of_tallies, std::uint32_t count, std::size_t most,
                          SumRoom<Sum>& room) {
    std::vector<Sum> all(count);
    for (std::uint32_t first = 0, from = 0; first < count;) {
      const auto some = static_cast<std::uint32_t>(std::min<std::size_t>(most, count - first));
      const std::uint32_t* firsts = firsts_.data() + first;
      const std::uint32_t to =
          first + some < count ? device_.read(firsts + some) : of_tallies.tallies.size;
      const std::uint32_t part_count = (to - from - 1) / kThreadTallies + 1;
      const SegmentParts<Sum> parts = {{from, to - from},
                                       kThreadTallies,
                                       firsts,
                                       some,
                                       device_.room(room.sums, some),
                                       device_.room(room.carries, part_count)};
      device_.for_each(part_count, SumParts<OfTallies>{of_tallies, parts});
      if (part_count > 1) device_.for_each(some, AppendCarries<Sum>{parts});
      device_.copy_out(parts.sums, std::span(all).subspan(first, some));
      first += some;
      from = to;
    }
    return all;
  }

  Device& device_;
  Tallier<Device> tallier_;
  SliceMap slices_;
  CutPlan cuts_;
  Array<std::uint64_t> distinct_seen_, strip_sizes_, by_size_, resolved_;
  Array<std::uint32_t> firsts_, leaders_;
  Array<Hull> hulls_;
  Array<HullPoint> hull_points_;
  Array<std::uint8_t> marks_;
  SumRoom<Segment> segment_room_;
  SumRoom<WeightSums> weight_room_;
};

}  // namespace calsweep::kernels
