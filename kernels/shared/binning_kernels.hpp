// The kernels and Thrust functors of the binner. A sort key is a position and then an outcome.
#pragma once

#include "kernels/shared/cuts.hpp"
#include "kernels/shared/row_loader.hpp"
#include "kernels/shared/sum_tallies.hpp"

namespace calsweep::kernels {

/// Lists a forecast's key in each of its slices, in no order.
template <class Key>
struct KeyWriter {
  SliceMap slices;
  Positions format;
  Key* keys;
  std::uint64_t* count;

  /// Returns where they are.
  CALSWEEP_HOST_DEVICE IndexRange operator()(AtomId atom, ForecastKey key) const {
    const IndexRange own = slices.of(atom);
    if (own.size == 0) return {};
    const auto first = static_cast<std::uint32_t>(fetch_add(*count, own.size));
    for (std::uint32_t at = 0; at < own.size; ++at) {
      keys[first + at] = Key{slices.members[own.first + at]} << (format.tick_bits + kOutcomeBits) |
                         (key - (format.first_tick << kOutcomeBits));
    }
    return {first, own.size};
  }
};

template <class Key>
struct KeysOfRows {
  LoadedRows rows;
  KeyWriter<Key> writer;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const Row row = rows[at];
    writer(row.atom, row.key);
  }
};

template <class Key>
struct KeysOfOneSlice {
  const ForecastKey* forecasts;
  Tick first_tick;
  Key* keys;

  CALSWEEP_HOST_DEVICE void operator()(std::size_t at) const {
    keys[at] = forecasts[at] - (first_tick << kOutcomeBits);
  }
};

template <class Key>
struct KeysOfCounted {
  const CountedKey* counted;
  KeyWriter<Key> writer;
  std::uint64_t* counts;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const IndexRange written = writer(counted[at].atom, counted[at].key);
    for (std::uint32_t key = written.first; key < written.end(); ++key) {
      counts[key] = counted[at].count;
    }
  }
};

/// Sort keys that count once each, or as often as `counts` says; or positions with their `tallies`.
template <class Key>
struct SortedForecasts {
  const Key* keys = nullptr;
  const std::uint64_t* counts = nullptr;
  const Tally* tallies = nullptr;
};

template <class Key>
struct PositionAt {
  SortedForecasts<Key> sorted;

  CALSWEEP_HOST_DEVICE Key operator()(std::uint32_t at) const {
    return sorted.keys[at] >> (sorted.tallies != nullptr ? 0 : kOutcomeBits);
  }
};

template <class Key>
struct TallyAt {
  SortedForecasts<Key> sorted;

  CALSWEEP_HOST_DEVICE Tally operator()(std::uint32_t at) const {
    if (sorted.tallies != nullptr) return sorted.tallies[at];
    const std::uint64_t count = sorted.counts != nullptr ? sorted.counts[at] : 1;
    const std::uint64_t yes = count * (sorted.keys[at] & 1);
    const std::uint64_t unresolved = count * (sorted.keys[at] >> 1 & 1);
    return {count - yes - unresolved, yes, unresolved};
  }
};

struct SameKey {
  CALSWEEP_HOST_DEVICE bool operator()(std::uint64_t a, std::uint64_t b) const { return a == b; }
};
struct AddTallies {
  CALSWEEP_HOST_DEVICE Tally operator()(const Tally& a, const Tally& b) const {
    return {a.no + b.no, a.yes + b.yes, a.unresolved + b.unresolved};
  }
};
struct IsMarked {
  CALSWEEP_HOST_DEVICE bool operator()(std::uint8_t mark) const { return mark != 0; }
};

/// Marks the first tally of each slice and page.
template <class Position>
struct MarkPages {
  const Position* __restrict positions;
  std::uint8_t* __restrict starts;

  CALSWEEP_HOST_DEVICE void operator()(std::size_t at) const {
    starts[at] = at == 0 || (positions[at] ^ positions[at - 1]) >= kPageTicks ? 1 : 0;
  }
};

/// A thread for each segment.
template <class Position>
struct SumSegments {
  Positions format;
  const Position* positions;
  const Tally* tallies;
  std::uint32_t size;
  const std::uint32_t* firsts;
  std::uint32_t count;  ///< Of `firsts`. The last one's segment ends with the tallies.
  Segment* segments;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const std::uint32_t first = firsts[at];
    const std::uint32_t end = at + 1 < count ? firsts[at + 1] : size;
    Segment sum = sum_tallies(positions + first, tallies + first, end - first,
                              format.page_start(positions[first]));
    sum.slice = format.slice(positions[first]);
    segments[at] = sum;
  }
};

}  // namespace calsweep::kernels
