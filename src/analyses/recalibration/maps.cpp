#include "analyses/recalibration/maps.hpp"

#include <algorithm>
#include <cmath>

#include "core/portable_math.hpp"
#include "engine/binning/isotonic.hpp"

namespace calsweep::analyses {
namespace {

/// The precision of a normal prior about slope 1 and intercept 0: less than one forecast's worth.
constexpr double kPull = 0.1;
constexpr Tick kWidestMargin = kTicksInOne / 200;

Tick inner_tick(double chance) {
  return static_cast<Tick>(std::clamp(std::rint(chance * kTicksInOne), 1.0, kTicksInOne - 1.0));
}

double logit_within(Tick tick, Tick margin) {
  const double held = std::clamp(tick, margin, kTicksInOne - margin);
  return portable_log(held / (kTicksInOne - held));
}

double logistic(double logit) { return 1 / (1 + portable_exp(-std::clamp(logit, -600.0, 600.0))); }

/// The penalised log score, and Newton's step from there.
struct Descent {
  double loss = 0;
  double slope_step = 0;
  double intercept_step = 0;
};

Descent descent_from(const LogisticMap& map, std::span<const double> logits,
                     std::span<const kernels::Tally> tallies) {
  double loss = kPull / 2 * ((map.slope - 1) * (map.slope - 1) + map.intercept * map.intercept);
  double by_slope = kPull * (1 - map.slope);
  double by_intercept = -kPull * map.intercept;
  double slope_slope = kPull;
  double slope_intercept = 0;
  double intercept_intercept = kPull;
  for (std::size_t at = 0; at < logits.size(); ++at) {
    const auto yes = static_cast<double>(tallies[at].yes);
    const auto no = static_cast<double>(tallies[at].no);
    const double chance = logistic(map.slope * logits[at] + map.intercept);
    const double against = logistic(-map.slope * logits[at] - map.intercept);
    loss -= yes * portable_log(chance) + no * portable_log(against);
    const double residual = yes * against - no * chance;
    const double weight = (yes + no) * chance * against;
    by_slope += residual * logits[at];
    by_intercept += residual;
    slope_slope += weight * logits[at] * logits[at];
    slope_intercept += weight * logits[at];
    intercept_intercept += weight;
  }
  const double determinant = slope_slope * intercept_intercept - slope_intercept * slope_intercept;
  return {loss, (intercept_intercept * by_slope - slope_intercept * by_intercept) / determinant,
          (slope_slope * by_intercept - slope_intercept * by_slope) / determinant};
}

}  // namespace

LogisticMap LogisticMap::fit(std::span<const Tick> ticks, std::span<const kernels::Tally> tallies) {
  // Held at 1e-9, a forecast of 0 or 1 would have the leverage of hundreds of others.
  LogisticMap map{.margin = kWidestMargin};
  for (const Tick tick : ticks) {
    const Tick distance = std::min(tick, kTicksInOne - tick);
    if (distance > 0) map.margin = std::min(map.margin, (distance + 1) / 2);
  }
  std::vector<double> logits;
  logits.reserve(ticks.size());
  for (const Tick tick : ticks) logits.push_back(logit_within(tick, map.margin));

  Descent descent = descent_from(map, logits, tallies);
  double length = 1;
  for (int round = 0; round < 200; ++round) {
    if (length * (std::abs(descent.slope_step) + std::abs(descent.intercept_step)) < 1e-10) break;
    const LogisticMap next{map.slope + length * descent.slope_step,
                           map.intercept + length * descent.intercept_step, map.margin};
    const Descent from_next = descent_from(next, logits, tallies);
    if (from_next.loss < descent.loss) {
      map = next;
      descent = from_next;
      length = 1;
    } else {
      length /= 4;
    }
  }
  return map;
}

Tick LogisticMap::operator()(Tick tick) const {
  return inner_tick(logistic(slope * logit_within(tick, margin) + intercept));
}

IsotonicMap IsotonicMap::fit(std::span<const Tick> ticks, std::vector<kernels::Tally> tallies) {
  ++tallies.front().yes;
  ++tallies.back().no;
  std::vector<std::uint32_t> ends = engine::isotonic_starts(tallies);
  ends.push_back(static_cast<std::uint32_t>(ticks.size()));
  IsotonicMap map;
  std::uint32_t at = 0;
  for (const std::uint32_t end : ends) {
    double count = 0;
    double events = 0;
    for (; at < end; ++at) {
      count += static_cast<double>(tallies[at].no + tallies[at].yes);
      events += static_cast<double>(tallies[at].yes);
    }
    map.uppers.push_back(end == ticks.size() ? kTicksInOne : (ticks[end - 1] + ticks[end]) / 2);
    map.values.push_back(inner_tick(events / count));
  }
  return map;
}

Tick IsotonicMap::operator()(Tick tick) const {
  return values[static_cast<std::size_t>(std::ranges::lower_bound(uppers, tick) - uppers.begin())];
}

}  // namespace calsweep::analyses
