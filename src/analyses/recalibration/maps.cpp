#include "analyses/recalibration/maps.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/fit/logistic_fit.hpp"
#include "core/portable_math.hpp"
#include "engine/binning/isotonic.hpp"

namespace calsweep::analyses {
namespace {

/// The pull towards no change, on the mean square of the changes in the logits. It is worth less
/// than one forecast, however widely or narrowly the forecasts are spread.
constexpr double kPull = 0.1;
constexpr Tick kWidestMargin = kTicksInOne / 200;

Tick inner_tick(double chance) {
  return static_cast<Tick>(std::clamp(std::rint(chance * kTicksInOne), 1.0, kTicksInOne - 1.0));
}

double logit_within(Tick tick, Tick margin) {
  const double held = std::clamp(tick, margin, kTicksInOne - margin);
  return portable_log(held / (kTicksInOne - held));
}

/// Held at 1e-9, a forecast of 0 or 1 would have the leverage of hundreds of others.
Tick margin_for(std::span<const Tick> ticks) {
  Tick margin = kWidestMargin;
  for (const Tick tick : ticks) {
    const Tick distance = std::min(tick, kTicksInOne - tick);
    if (distance > 0) margin = std::min(margin, (distance + 1) / 2);
  }
  return margin;
}

std::vector<double> logits_within(std::span<const Tick> ticks, Tick margin) {
  std::vector<double> logits(ticks.size());
  std::ranges::transform(ticks, logits.begin(),
                         [&](Tick tick) { return logit_within(tick, margin); });
  return logits;
}

}  // namespace

LogisticMap LogisticMap::fit(std::span<const Tick> ticks, std::span<const kernels::Tally> tallies,
                             std::uint64_t one_row) {
  const Tick margin = margin_for(ticks);
  const auto [slope, intercept] =
      fit_logistic(logits_within(ticks, margin), tallies, kPull * static_cast<double>(one_row));
  return {slope, intercept, margin};
}

Tick LogisticMap::operator()(Tick tick) const {
  return inner_tick(logistic(slope * logit_within(tick, margin) + intercept));
}

SplineMap SplineMap::fit(std::span<const Tick> ticks, std::span<const kernels::Tally> tallies,
                         std::uint64_t one_row) {
  const Tick margin = margin_for(ticks);
  const auto row = static_cast<double>(one_row);
  SplineMap map;
  std::ranges::transform(fit_spline(logits_within(ticks, margin), tallies, kPull * row, row),
                         map.pieces.begin(), [&](LogisticLine line) {
                           return LogisticMap{line.slope, line.intercept, margin};
                         });
  return map;
}

Tick SplineMap::operator()(Tick tick) const {
  return pieces[tick <= kTail ? 0 : tick <= kTicksInOne - kTail ? 1 : 2](tick);
}

IsotonicMap IsotonicMap::fit(std::span<const Tick> ticks, std::vector<kernels::Tally> tallies,
                             std::uint64_t one_row) {
  tallies.front().yes += one_row;
  tallies.back().no += one_row;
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
