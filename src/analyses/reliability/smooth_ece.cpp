#include "analyses/reliability/smooth_ece.hpp"

#include <algorithm>
#include <cmath>

#include "core/portable_math.hpp"
#include "core/ratios.hpp"

namespace calsweep::analyses {
namespace {

constexpr double kNodesInWidth = 6;
constexpr double kKernelWidths = 4.5;
constexpr std::size_t kLeastSteps = 64;
constexpr double kNarrowest = 5e-5;

/// Each residual is shared between its two nodes, and mirrored in `reach` nodes past either end.
std::vector<double> on_nodes(std::span<const GridPoint> points, std::size_t steps,
                             std::size_t reach) {
  std::vector<double> inside(steps + 2);
  for (const GridPoint& point : points) {
    const double place = point.probability * static_cast<double>(steps);
    const auto node = static_cast<std::size_t>(place);
    const double beyond = place - static_cast<double>(node);
    inside[node] += point.residual * (1 - beyond);
    inside[node + 1] += point.residual * beyond;
  }
  inside[0] *= 2;  // A node on the mirror is its own image.
  inside[steps] *= 2;
  std::vector<double> nodes(steps + 1 + 2 * reach);
  std::copy_n(inside.begin(), steps + 1, nodes.begin() + static_cast<std::ptrdiff_t>(reach));
  for (std::size_t out = 1; out <= reach; ++out) {
    const std::size_t turned = out % (2 * steps);
    const std::size_t image = std::min(turned, 2 * steps - turned);
    nodes[reach - out] = inside[image];
    nodes[reach + steps + out] = inside[steps - image];
  }
  return nodes;
}

double smoothed_error(std::span<const GridPoint> points, double width) {
  const auto steps = std::max(kLeastSteps, static_cast<std::size_t>(kNodesInWidth / width));
  const double in_steps = width * static_cast<double>(steps);
  const auto reach = static_cast<std::size_t>(kKernelWidths * in_steps) + 1;
  const std::vector<double> nodes = on_nodes(points, steps, reach);

  // Sharing between nodes has already smoothed by a variance of 1/6 of a step squared.
  const double variance = in_steps * in_steps - 1.0 / 6;
  std::vector<double> smooth(nodes.data() + reach, nodes.data() + reach + steps + 1);
  double weights = 1;
  for (std::size_t distance = 1; distance <= reach; ++distance) {
    const double weight = portable_exp(static_cast<double>(distance * distance) / (-2 * variance));
    weights += 2 * weight;
    const double* left = nodes.data() + reach - distance;
    const double* right = nodes.data() + reach + distance;
    for (std::size_t node = 0; node <= steps; ++node) {
      smooth[node] += weight * (left[node] + right[node]);
    }
  }
  double area = 0;
  for (std::size_t node = 0; node < steps; ++node) {
    const double a = std::fabs(smooth[node]);
    const double b = std::fabs(smooth[node + 1]);
    // Where the curve crosses zero: two triangles, and the Euler-Maclaurin term of the two arcs
    // that end there.
    const bool crosses = smooth[node] * smooth[node + 1] < 0;
    area += crosses ? (a * a + b * b) / (2 * (a + b)) + (a + b) / 6 : (a + b) / 2;
  }
  return area / weights;
}

}  // namespace

std::vector<GridPoint> grid_points(const engine::Profile& profile) {
  const auto place = [&](std::uint32_t segment) {
    const Tick tick = profile.segments()[segment].first;
    return std::pair(engine::stratum_start(tick, engine::kFineStrataBits),
                     tick >> engine::kSmoothGridBits);
  };
  std::vector<GridPoint> points;
  for (std::uint32_t from = 0, to = 1; from < profile.size(); from = to++) {
    while (to < profile.size() && place(to) == place(from)) ++to;
    const engine::Sums sums = profile.sums(from, to);
    points.push_back({std::min(1.0, mean_of_ticks(sums.ticks(), sums.mass())),
                      ratio(sums.mass(), profile.whole().mass()),
                      mean_of_ticks(sums.residual(), profile.whole().mass())});
  }
  return points;
}

// The error falls as the width grows, so a width and its error lie on either side of the answer.
// On a log scale the two are nearly linear in each other, which suits the secant method.
double smooth_ece(std::span<const GridPoint> points) {
  const auto excess = [&](double log_width) {
    const double error = smoothed_error(points, portable_exp(log_width));
    return portable_log(std::max(error, kNarrowest)) - log_width;
  };
  double older = portable_log(0.05);
  double older_excess = excess(older);
  double newer = older + older_excess;
  for (int step = 0; step < 20 && std::fabs(older_excess) > 1e-4; ++step) {
    const double newer_excess = excess(newer);
    const double slope = std::min(-1.0, (newer_excess - older_excess) / (newer - older));
    older = std::exchange(newer, newer - newer_excess / slope);
    older_excess = newer_excess;
  }
  const double width = portable_exp(newer);
  if (width > kNarrowest * 1.01) return std::nearbyint(width * 1e5) / 1e5;
  return std::nearbyint(smoothed_error(points, kNarrowest) * 1e5) / 1e5;
}

}  // namespace calsweep::analyses
