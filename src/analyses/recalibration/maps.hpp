// The two recalibration maps. Both are fitted on tallies at rising ticks, and neither ever says
// exactly 0 or 1. Tallies hold masses, of which `one_row` is worth one forecast.
#pragma once

#include <span>
#include <vector>

#include "kernels/shared/segment.hpp"

namespace calsweep::analyses {

/// logit(q) = slope * logit(p) + intercept, where p is first held `margin` from 0 and 1.
struct LogisticMap {
  /// By Newton's method, with a slight pull towards no change so that every fit exists.
  static LogisticMap fit(std::span<const Tick> ticks, std::span<const kernels::Tally> tallies,
                         std::uint64_t one_row = 1);
  Tick operator()(Tick tick) const;

  double slope = 1;
  double intercept = 0;
  Tick margin = 1;
};

/// A rising step function.
struct IsotonicMap {
  /// Pool-adjacent-violators, with one event added at the lowest tick and a non-event at the
  /// highest. Steps meet halfway between their ticks.
  static IsotonicMap fit(std::span<const Tick> ticks, std::vector<kernels::Tally> tallies,
                         std::uint64_t one_row = 1);
  Tick operator()(Tick tick) const;

  std::vector<Tick> uppers;  ///< A step holds its upper end. The last is 1.
  std::vector<Tick> values;

  void members(auto& visit) { visit(uppers, values); }
};

}  // namespace calsweep::analyses
