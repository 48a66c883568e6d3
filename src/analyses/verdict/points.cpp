#include "analyses/verdict/points.hpp"

#include "core/ratios.hpp"

namespace calsweep::analyses {
namespace {

/// Neighbouring segments with the same `place_of(segment)` make one point.
template <class PlaceOf>
std::vector<Point> points_by(const engine::Profile& profile, PlaceOf place_of) {
  std::vector<Point> points;
  const std::span<const kernels::Segment> segments = profile.segments();
  for (std::uint32_t from = 0, to = 1; from < profile.size(); from = to++) {
    const auto place = place_of(from);
    while (!profile.discrete() && to < profile.size() && place_of(to) == place) ++to;
    const engine::Sums sums = profile.sums(from, to);
    points.push_back({to,
                      segments[from].first,
                      segments[to - 1].last,
                      mean_of_ticks(sums.ticks(), sums.mass()),
                      {sums.no.mass, sums.yes.mass, 0},
                      profile.rows(from, to),
                      {profile.weight(sums.no.mass), profile.weight(sums.yes.mass)},
                      profile.weight_squares(from, to)});
  }
  return points;
}

}  // namespace

std::vector<Point> fine_points(const engine::Profile& profile) {
  return points_by(profile, [&](std::uint32_t segment) {
    return engine::fine_grid_start(profile.segments()[segment].first);
  });
}

std::vector<Point> cluster_points(const engine::SliceBins& bins) {
  const std::vector<engine::Bin>& cumulative = bins.binnings.back().bins;
  return points_by(*bins.profile, [&, bin = std::size_t{0}](std::uint32_t segment) mutable {
    while (cumulative[bin].to <= segment) ++bin;
    return std::pair(bin, engine::stratum_start(bins.profile->segments()[segment].first,
                                                engine::kClusterStrataBits));
  });
}

}  // namespace calsweep::analyses
