#include "analyses/recalibration/maps.hpp"

#include <algorithm>
#include <cmath>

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

double logistic(double logit) { return 1 / (1 + portable_exp(-std::clamp(logit, -600.0, 600.0))); }

/// What a map adds to a logit: `shift`, and `stretch` for each standard deviation from their mean.
struct Change {
  double shift = 0;
  double stretch = 0;
};

/// The penalised log score, and Newton's step from there.
struct Descent {
  double loss;
  Change step;
};

struct Logits {
  std::vector<double> values;
  double mean = 0;
  double deviation = 1;  ///< It stays 1 if all are equal.

  Logits(std::span<const Tick> ticks, std::span<const kernels::Tally> tallies, Tick margin) {
    double count = 0;
    double squares = 0;
    for (std::size_t at = 0; at < ticks.size(); ++at) {
      values.push_back(logit_within(ticks[at], margin));
      const auto rows = static_cast<double>(tallies[at].no + tallies[at].yes);
      const double apart = values[at] - mean;
      mean += apart * (rows / (count += rows));
      squares += rows * apart * (values[at] - mean);
    }
    if (squares > 0) deviation = std::sqrt(squares / count);
  }
};

Descent descent_from(Change change, const Logits& logits, std::span<const kernels::Tally> tallies) {
  double loss = kPull / 2 * (change.shift * change.shift + change.stretch * change.stretch);
  double by_shift = -kPull * change.shift;
  double by_stretch = -kPull * change.stretch;
  double shift_shift = kPull;
  double shift_stretch = 0;
  double stretch_stretch = kPull;
  for (std::size_t at = 0; at < tallies.size(); ++at) {
    const auto yes = static_cast<double>(tallies[at].yes);
    const auto no = static_cast<double>(tallies[at].no);
    const double standard = (logits.values[at] - logits.mean) / logits.deviation;
    const double logit = logits.values[at] + change.shift + change.stretch * standard;
    const double chance = logistic(logit);
    const double against = logistic(-logit);
    loss -= yes * portable_log(chance) + no * portable_log(against);
    const double residual = yes * against - no * chance;
    const double weight = (yes + no) * chance * against;
    by_shift += residual;
    by_stretch += residual * standard;
    shift_shift += weight;
    shift_stretch += weight * standard;
    stretch_stretch += weight * standard * standard;
  }
  const double determinant = shift_shift * stretch_stretch - shift_stretch * shift_stretch;
  return {loss,
          {(stretch_stretch * by_shift - shift_stretch * by_stretch) / determinant,
           (shift_shift * by_stretch - shift_stretch * by_shift) / determinant}};
}

}  // namespace

LogisticMap LogisticMap::fit(std::span<const Tick> ticks, std::span<const kernels::Tally> tallies) {
  // Held at 1e-9, a forecast of 0 or 1 would have the leverage of hundreds of others.
  Tick margin = kWidestMargin;
  for (const Tick tick : ticks) {
    const Tick distance = std::min(tick, kTicksInOne - tick);
    if (distance > 0) margin = std::min(margin, (distance + 1) / 2);
  }
  const Logits logits(ticks, tallies, margin);
  Change change;
  Descent descent = descent_from(change, logits, tallies);
  double length = 1;
  for (int round = 0; round < 200; ++round) {
    if (length * (std::abs(descent.step.shift) + std::abs(descent.step.stretch)) < 1e-10) break;
    const Change next = {change.shift + length * descent.step.shift,
                         change.stretch + length * descent.step.stretch};
    const Descent from_next = descent_from(next, logits, tallies);
    if (from_next.loss < descent.loss) {
      change = next;
      descent = from_next;
      length = 1;
    } else {
      length /= 4;
    }
  }
  const double steepening = change.stretch / logits.deviation;
  return {1 + steepening, change.shift - steepening * logits.mean, margin};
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
