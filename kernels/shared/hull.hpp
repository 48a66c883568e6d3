// The pool-adjacent-violators fit. Its blocks are the sides of the lower convex hull of the running
// sums (forecasts, events), taken in order of probability.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/shared/segment.hpp"

namespace calsweep::kernels {

/// The sums of the tallies before `index`.
struct HullPoint {
  std::uint64_t count;
  std::uint64_t events;
  std::uint32_t index;

  CALSWEEP_HOST_DEVICE void pass(const Tally& tally) {
    count += tally.no + tally.yes;
    events += tally.yes;
    ++index;
  }
};

/// Whether `middle`, which is not before `left`, lies strictly below the line to `right`.
CALSWEEP_HOST_DEVICE bool lies_below(const HullPoint& left, const HullPoint& middle,
                                     const HullPoint& right) {
  return UInt128{middle.events - left.events} * (right.count - left.count) <
         UInt128{right.events - left.events} * (middle.count - left.count);
}

struct Hull {
  HullPoint* corners;
  std::uint32_t size = 1;

  CALSWEEP_HOST_DEVICE explicit Hull(HullPoint* room) : corners(room) { corners[0] = {0, 0, 0}; }

  /// Whether the last corner stops being one when `point` comes after it.
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool loses_last(const HullPoint& point) const {
    return size > 1 && !lies_below(corners[size - 2], corners[size - 1], point);
  }

  CALSWEEP_HOST_DEVICE void extend(const HullPoint& point) {
    while (loses_last(point)) --size;
    corners[size++] = point;
  }

  /// Becomes the hull of its own tallies followed by those of `next`. It may grow into the room of
  /// `next`, if that comes after its own.
  CALSWEEP_HOST_DEVICE void append(Hull next) {
    Hull joined = *this;
    const HullPoint end = corners[size - 1];
    for (std::uint32_t at = 1; at < next.size; ++at) {
      const HullPoint more = next.corners[at];
      joined.extend({end.count + more.count, end.events + more.events, end.index + more.index});
    }
    size = joined.size;
  }
};

inline constexpr std::uint32_t kHullStride = 32;

/// The points that `lower_hull` needs for `lists` lists of `tallies` tallies in all.
CALSWEEP_HOST_DEVICE std::size_t hull_room(std::size_t tallies, std::size_t lists = 1) {
  return tallies + tallies / (kHullStride / 2) + 6 * lists;
}

/// Andrew's monotone chain as one flat loop. Each turn drops a corner or adds one, so the lanes of
/// a warp take nearly the same number of turns, and take them together.
CALSWEEP_HOST_DEVICE Hull walk_hull(const Tally* tallies, std::uint32_t size, HullPoint* room) {
  Hull hull(room);
  for (HullPoint last = room[0]; last.index != size;) {
    HullPoint point = last;
    point.pass(tallies[last.index]);
    const bool drops = hull.loses_last(point);
    hull.corners[hull.size] = point;
    hull.size = drops ? hull.size - 1 : hull.size + 1;
    last = {drops ? last.count : point.count, drops ? last.events : point.events,
            drops ? last.index : point.index};
  }
  return hull;
}

/// Neighbours with equal rates are pooled. For a long list, the hull of every 32nd point comes
/// first. A stride between two such points dips deepest if all its non-events come before its
/// events. Few strides could then reach below that coarse hull, and only those are walked.
CALSWEEP_HOST_DEVICE Hull lower_hull(const Tally* tallies, std::uint32_t size, HullPoint* room) {
  if (size <= kHullStride) return walk_hull(tallies, size, room);
  const std::uint32_t strides = (size + kHullStride - 1) / kHullStride;
  HullPoint* marks = room;
  Hull coarse(marks + strides + 1);
  Hull hull(coarse.corners + strides + 1);
  HullPoint point = marks[0] = {0, 0, 0};
  for (std::uint32_t mark = 1; mark <= strides; ++mark) {
    const std::uint32_t end = mark < strides ? mark * kHullStride : size;
    while (point.index < end) point.pass(tallies[point.index]);
    coarse.extend(marks[mark] = point);
  }
  for (std::uint32_t mark = 1, side = 1; mark <= strides; ++mark) {
    const HullPoint left = coarse.corners[side - 1];
    const HullPoint right = coarse.corners[side];
    const HullPoint end = marks[mark];
    point = marks[mark - 1];
    const HullPoint deepest = {end.count - (end.events - point.events), point.events, 0};
    while (lies_below(left, deepest, right) && point.index < end.index) {
      point.pass(tallies[point.index]);
      if (lies_below(left, point, right)) hull.extend(point);
    }
    if (end.index == right.index) hull.extend(coarse.corners[side++]);
  }
  return hull;
}

}  // namespace calsweep::kernels
