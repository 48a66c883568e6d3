// The recalibration maps. All are fitted on tallies at rising ticks, and none ever says
// exactly 0 or 1. Tallies hold masses, of which `one_row` is worth one forecast.
#pragma once

#include <array>
#include <span>
#include <string_view>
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
  Tick padding = 0;  ///< So that a checkpoint holds no stray bytes.
};

/// A logistic map with a slope of its own in each tail, so that a fault in the middle does not move
/// tails that were right.
struct SplineMap {
  /// The tick of the lower knot.
  static constexpr Tick kTail = 47'425'873;

  static SplineMap fit(std::span<const Tick> ticks, std::span<const kernels::Tally> tallies,
                       std::uint64_t one_row = 1);
  Tick operator()(Tick tick) const;

  std::array<LogisticMap, 3> pieces;  ///< They rise, and have one margin.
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

/// In the order of the tables.
inline constexpr std::array<std::string_view, 3> kMethods = {"logistic", "isotonic", "spline"};
/// These follow them. One needs a baseline, and the other classes.
inline constexpr std::string_view kBlend = "blend", kTemperature = "temperature";

struct Maps {
  LogisticMap logistic;
  IsotonicMap isotonic;
  SplineMap spline;

  /// `method` is a place in kMethods.
  Tick operator()(std::size_t method, Tick tick) const {
    return method == 0 ? logistic(tick) : method == 1 ? isotonic(tick) : spline(tick);
  }
  void members(auto& visit) { visit(logistic, isotonic, spline); }
};

}  // namespace calsweep::analyses
