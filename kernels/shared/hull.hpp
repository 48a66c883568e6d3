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

  CALSWEEP_HOST_DEVICE void extend(const HullPoint& point) {
    while (size > 1 && !lies_below(corners[size - 2], corners[size - 1], point)) --size;
    corners[size++] = point;
  }
};

inline constexpr std::uint32_t kHullStride = 32;

/// The points that `lower_hull` needs for `lists` lists of `tallies` tallies in all.
CALSWEEP_HOST_DEVICE std::size_t hull_room(std::size_t tallies, std::size_t lists = 1) {
  return tallies + tallies / (kHullStride / 2) + 6 * lists;
}

/// The hull of every 32nd point comes first. Few strides can dip below it, and only those are
/// walked point by point. Neighbours with equal rates are pooled.
CALSWEEP_HOST_DEVICE Hull lower_hull(const Tally* tallies, std::uint32_t size, HullPoint* room) {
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
