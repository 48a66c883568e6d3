#include "analyses/recalibration/temperature.hpp"

#include <algorithm>

#include "core/portable_math.hpp"

namespace calsweep::analyses {
namespace {

using engine::TemperatureNodes;
using Losses = std::array<double, TemperatureNodes::kCount>;

/// By the barycentric formula for Chebyshev's points.
double loss_at(const Losses& losses, double place) {
  double sum = 0, weights = 0;
  for (std::size_t at = 0; at < losses.size(); ++at) {
    const double apart = place - TemperatureNodes::places()[at];
    if (apart == 0) return losses[at];
    const double weight =
        (at % 2 == 0 ? 1 : -1) * (at % (losses.size() - 1) == 0 ? 0.5 : 1) / apart;
    sum += weight * losses[at];
    weights += weight;
  }
  return sum / weights;
}

/// The loss is convex in 1 / T, so it has one valley. Past the last fold, none is left out.
double best_place_without(std::span<const engine::ClassTotals> groups, std::size_t fold) {
  Losses losses = {};
  for (std::size_t at = 0; at < groups.size(); ++at) {
    if (at % Split::kMostFolds != fold)
      std::ranges::transform(losses, groups[at].tempered, losses.begin(), std::plus());
  }
  double low = -TemperatureNodes::kReach, high = TemperatureNodes::kReach;
  while (high - low > 1e-8) {
    const double third = (high - low) / 3;
    if (loss_at(losses, low + third) < loss_at(losses, high - third)) {
      high -= third;
    } else {
      low += third;
    }
  }
  return (low + high) / 2;
}

}  // namespace

std::optional<TemperatureTrial> try_temperature(std::span<const engine::ClassTotals> groups,
                                                const Shock& shock, const Level& level) {
  const auto filled =
      std::ranges::count_if(groups, [](const engine::ClassTotals& own) { return own.weight > 0; });
  if (2 * filled < std::ssize(groups)) return std::nullopt;
  std::array<double, Split::kMostFolds> places = {};
  for (std::size_t fold = 0; fold < places.size(); ++fold)
    places[fold] = best_place_without(groups, fold);
  std::vector<double> changes;
  double weight = 0, before = 0, change = 0;
  for (const engine::ClassTotals& own : groups) {
    changes.push_back(loss_at(own.tempered, places[changes.size() % places.size()]) - own.log_loss);
    weight += own.weight;
    before += own.log_loss;
    change += changes.back();
  }
  double squares = 0;
  for (std::size_t at = 0; at < groups.size(); ++at)
    squares += kernels::square((changes[at] - change / weight * groups[at].weight) / weight);
  const Interval ends =
      Estimate::of_clusters(change / weight, squares, static_cast<double>(filled), 0, shock)
          .interval(level);
  return TemperatureTrial{portable_exp(-best_place_without(groups, places.size())),
                          {before / weight, (before + change) / weight, ends.low, ends.high}};
}

}  // namespace calsweep::analyses
