#include "engine/binning/isotonic.hpp"

#include <algorithm>

namespace calsweep::engine {
namespace {

/// The sums before `index`.
struct Point {
  std::uint64_t count = 0;
  std::uint64_t events = 0;
  std::uint32_t index = 0;
};

/// Whether `middle`, which is not before `left`, lies strictly below the line to `right`.
bool below(const Point& left, const Point& middle, const Point& right) {
  return UInt128{middle.events - left.events} * (right.count - left.count) <
         UInt128{right.events - left.events} * (middle.count - left.count);
}

void extend(std::vector<Point>& hull, const Point& point) {
  while (hull.size() > 1 && !below(hull[hull.size() - 2], hull.back(), point)) hull.pop_back();
  hull.push_back(point);
}

std::vector<std::uint32_t> inner_corners(const std::vector<Point>& hull) {
  std::vector<std::uint32_t> starts;
  for (std::size_t at = 1; at + 1 < hull.size(); ++at) starts.push_back(hull[at].index);
  return starts;
}

void step(Point& point, const kernels::Tally& tally) {
  point.count += tally.no + tally.yes;
  point.events += tally.yes;
  ++point.index;
}

}  // namespace

// The hull of every 32nd point comes first. Few strides can dip below it, and only those are
// walked point by point.
std::vector<std::uint32_t> isotonic_starts(std::span<const kernels::Tally> tallies) {
  constexpr std::size_t kStride = 32;
  std::vector<Point> marks(1);
  std::vector<Point> coarse(1);
  marks.reserve(tallies.size() / kStride + 2);
  for (Point point; point.index < tallies.size();) {
    const std::size_t end = std::min(point.index + kStride, tallies.size());
    while (point.index < end) step(point, tallies[point.index]);
    marks.push_back(point);
    extend(coarse, point);
  }

  std::vector<Point> hull(1);
  std::size_t side = 1;
  for (std::size_t mark = 1; mark < marks.size(); ++mark) {
    const Point& left = coarse[side - 1];
    const Point& right = coarse[side];
    const Point& end = marks[mark];
    Point point = marks[mark - 1];
    const Point deepest = {end.count - (end.events - point.events), point.events};
    while (below(left, deepest, right) && point.index < end.index) {
      step(point, tallies[point.index]);
      if (below(left, point, right)) extend(hull, point);
    }
    if (end.index == right.index) extend(hull, coarse[side++]);
  }
  return inner_corners(hull);
}

std::vector<std::uint32_t> isotonic_starts(std::span<const kernels::Segment> segments) {
  std::vector<Point> hull(1);
  Point point;
  for (const kernels::Segment& segment : segments) {
    step(point, {segment.no.count, segment.yes.count, 0});
    extend(hull, point);
  }
  return inner_corners(hull);
}

}  // namespace calsweep::engine
