// The kernels that add up the tallies of each segment. Segments differ much in length, so a thread
// takes a fixed number of tallies, whichever segments they are in.
#pragma once

#include "kernels/shared/sum_tallies.hpp"

namespace calsweep::kernels {

/// How tallies make a Segment, `Stretch` of them at a time.
template <class Position, std::uint32_t Stretch>
struct SegmentOfTallies {
  using Sum = Segment;
  static constexpr std::uint32_t kStretch = Stretch;

  Tallies<Position> tallies;

  [[nodiscard]] CALSWEEP_HOST_DEVICE Segment empty_from(std::uint32_t first) const {
    Segment empty;
    empty.slice = tallies.slice(first);
    empty.start = tallies.tick(first);
    return empty;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE Segment of(IndexRange stretch) const {
    if constexpr (Stretch > 1) {
      if (stretch.size > 1) return segment_of(tallies, stretch);
    }
    return segment_of(tallies.tick(stretch.first), tallies.masses[stretch.first]);
  }
};

/// How tallies make WeightSums, one at a time.
template <class Position>
struct WeightSumsOfTallies {
  using Sum = WeightSums;
  static constexpr std::uint32_t kStretch = 1;

  Tallies<Position> tallies;

  CALSWEEP_HOST_DEVICE static WeightSums empty_from(std::uint32_t /*first*/) { return {}; }
  [[nodiscard]] CALSWEEP_HOST_DEVICE WeightSums of(IndexRange one) const {
    return weight_sums_of(tallies.tick(one.first), tallies.rows[one.first],
                          tallies.weights[one.first]);
  }
};

/// Neighbouring segments, whose tallies are divided into parts of equal size.
template <class Sum>
struct SegmentParts {
  IndexRange tallies;
  std::uint32_t part_size;
  const std::uint32_t* firsts;  ///< Each segment's first tally.
  std::uint32_t segments;
  Sum* sums;     ///< For each segment.
  Sum* carries;  ///< For each part: what it adds to a segment that began in an earlier part.

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t end_of(std::uint32_t segment) const {
    return segment + 1 < segments ? firsts[segment + 1] : tallies.end();
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t part_of(std::uint32_t tally) const {
    return (tally - tallies.first) / part_size;
  }
};

/// A thread for each part. It has one flat loop, which keeps a warp's lanes together.
template <class OfTallies>
struct SumParts {
  using Sum = typename OfTallies::Sum;

  OfTallies of_tallies;
  SegmentParts<Sum> parts;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t part) const {
    const auto least = [](std::uint32_t a, std::uint32_t b) { return a < b ? a : b; };
    std::uint32_t at = parts.tallies.first + part * parts.part_size;
    const std::uint32_t end = at + least(parts.part_size, parts.tallies.end() - at);
    std::uint32_t segment = first_not(
        {0, parts.segments}, [&](std::uint32_t other) { return parts.end_of(other) <= at; });
    Sum* into = parts.firsts[segment] == at ? parts.sums + segment : parts.carries + part;
    Sum sum = of_tallies.empty_from(at);
    while (at < end) {
      const std::uint32_t stop = least(parts.end_of(segment), end);
      const IndexRange stretch = {at, least(OfTallies::kStretch, stop - at)};
      sum.append(of_tallies.of(stretch));
      at = stretch.end();
      if (at < stop) continue;
      *into = sum;
      into = parts.sums + ++segment;
      sum = of_tallies.empty_from(least(at, end - 1));
    }
  }
};

/// A thread for each segment. It appends what the parts after the segment's first have found.
template <class Sum>
struct AppendCarries {
  SegmentParts<Sum> parts;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t segment) const {
    const std::uint32_t first = parts.part_of(parts.firsts[segment]);
    const std::uint32_t last = parts.part_of(parts.end_of(segment) - 1);
    if (first == last) return;
    Sum sum = parts.sums[segment];
    for (std::uint32_t part = first + 1; part <= last; ++part) sum.append(parts.carries[part]);
    parts.sums[segment] = sum;
  }
};

}  // namespace calsweep::kernels
