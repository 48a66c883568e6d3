#include "engine/binning/isotonic.hpp"

#include "kernels/shared/hull.hpp"

namespace calsweep::engine {

std::vector<std::uint32_t> isotonic_starts(std::span<const kernels::Tally> tallies) {
  std::vector<kernels::HullPoint> room(kernels::hull_room(tallies.size()));
  const kernels::Hull hull =
      kernels::lower_hull(tallies.data(), static_cast<std::uint32_t>(tallies.size()), room.data());
  std::vector<std::uint32_t> starts;
  for (std::uint32_t at = 1; at + 1 < hull.size; ++at) starts.push_back(hull.corners[at].index);
  return starts;
}

std::vector<std::uint32_t> isotonic_starts(std::span<const kernels::Segment> segments) {
  std::vector<kernels::Tally> tallies;
  tallies.reserve(segments.size());
  for (const kernels::Segment& segment : segments)
    tallies.push_back({segment.no.mass, segment.yes.mass, 0});
  return isotonic_starts(tallies);
}

}  // namespace calsweep::engine
