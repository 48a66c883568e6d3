// Temperature scaling: each class's probability is raised to the power 1 / T, and all are then
// divided by their sum. It is cross-fitted, and judged on the multiclass log score.
#pragma once

#include <optional>
#include <span>

#include "analyses/recalibration/held_out_scores.hpp"
#include "engine/store/class_sums.hpp"

namespace calsweep::analyses {

struct TemperatureTrial {
  double temperature;  ///< Fitted on all groups.
  ScoreChange change;
};

/// Nothing if too few of the groups have clusters.
std::optional<TemperatureTrial> try_temperature(std::span<const engine::ClassTotals> groups,
                                                const Shock& shock, const Level& level);

}  // namespace calsweep::analyses
