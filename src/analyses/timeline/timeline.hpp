// Each slice's calibration over time, and the date at which it changed.
#pragma once

#include <optional>
#include <span>

#include "analyses/range_gap.hpp"
#include "analyses/timeline/span_sums.hpp"
#include "analyses/verdict/variances.hpp"
#include "core/result_rows.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

struct Changed {
  static constexpr FindingKind kKind = {"changed", "Calibration changed", FindingKind::Role::gap};
  ForecastRange range;
  Time date, reach;  ///< The spans on both sides of the date are at most so long.
  bool is_of_confidence;
  double before, after, p_adjusted;
  bool is_on_both_sides;  ///< The gap, beyond chance.

  [[nodiscard]] std::string evidence() const;
  static std::string next_step() { return "Find what changed then, before recalibrating."; }
};

struct Timeline {
  std::vector<TimelineRow> rows;
  std::optional<Changed> changed;
};

/// Of a round's slices of all periods, which come first. The archive must have times.
class Timelines {
 public:
  Timelines(std::span<const engine::ResampledSlice> slices, const Plan& plan, engine::Round& round);

  /// Once the round has run, for the slice at this place. A period's has no rows.
  [[nodiscard]] Timeline describe(std::size_t at, const Variances& variances) const;

 private:
  std::span<const engine::ResampledSlice> slices_;
  const Plan& plan_;
  const engine::Round& round_;
  std::vector<Time> starts_;  ///< And the end of the last span.
  std::size_t settled_;       ///< The spans before those in which open questions crowd.
  std::vector<GapUnits> units_;
  SumSpans pass_ = {};
};

}  // namespace calsweep::analyses
