#include "analyses/verdict/gap_shape.hpp"

#include <algorithm>
#include <cmath>

namespace calsweep::analyses {
namespace {

Zone joined(std::span<const Zone> zones) {
  Zone run;
  for (const Zone& zone : zones) {
    if (zone.rows == 0) continue;
    run = {run.rows == 0 ? zone.first : run.first,
           zone.last,
           run.rows + zone.rows,
           run.weight + zone.weight,
           run.events + zone.events,
           run.probability + zone.probability};
  }
  return run;
}

/// The residuals times logit p. Unlike the slope, it is not centred: confidence is distance from a
/// half, wherever most forecasts lie.
Estimate confidence_contrast(const Variances& variances) {
  Features logit;
  logit.fill(variances.residuals.feature.mean);
  logit[kZones] = variances.residuals.feature.deviation;
  return variances.of(logit);
}

}  // namespace

Miscalibration gap_shape(const Contrast& strongest, const Variances& variances, const SliceRow& row,
                         const Plan& plan) {
  using enum Miscalibration::Shape;
  Miscalibration found = {
      {{}, static_cast<double>(row.resolved), row.mean_probability, row.base_rate, row.mean_gap},
      strongest.value < 0 ? leans_yes : leans_no,
      false,
      row.slope,
      {row.slope_low, row.slope_high},
      row.calibration_p_adjusted,
      plan.recalibrate};
  const auto name_confidence = [&](double sum, bool is_slope) {
    found.shape = sum < 0 ? overconfident : underconfident;
    found.is_slope = is_slope;
    if (is_slope) found.gap = kNoValue;
    return found;
  };
  if (strongest.is_slope()) return name_confidence(strongest.value, true);

  const std::span<const Zone> zones = variances.residuals.zones;
  const Zone all = joined(zones), run = joined(zones.first(strongest.end).subspan(strongest.first));
  constexpr Tick kHalf = kTicksInOne / 2;
  // The top class's probability is a confidence, however low it is.
  const bool is_top = plan.input.classes == "top";
  const bool are_high = is_top || all.first >= kHalf, are_low = !is_top && all.last <= kHalf;
  if (run.rows == all.rows && are_high != are_low)
    return name_confidence(are_high ? strongest.value : -strongest.value, false);
  const Estimate confidence = confidence_contrast(variances);
  if (!is_top && std::abs(confidence.score()) > std::abs(strongest.score())) {
    const bool slope_agrees = confidence.value < 0 ? row.slope_high < 1 : row.slope_low > 1;
    return name_confidence(confidence.value, slope_agrees);
  }
  if (run.rows == all.rows) return found;
  static_cast<RangeGap&>(found) = {{run.first, run.last},
                                   run.rows,
                                   run.probability / run.weight,
                                   run.events / run.weight,
                                   strongest.value / run.weight};
  found.shape = local;
  return found;
}

}  // namespace calsweep::analyses
