// A slice's forecasts between two cuts, as integers. Segments join in order, and the result does
// not depend on where they were cut.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "core/fixed_point.hpp"
#include "core/forecast_key.hpp"

namespace calsweep::kernels {

/// Forecasts are stored by pages of the axis. No segment crosses a page's end.
inline constexpr int kPageBits = 20;
inline constexpr std::uint32_t kPageTicks = 1U << kPageBits;
inline constexpr std::uint32_t kPages = kTicksInOne / kPageTicks + 1;
inline constexpr int kBatchSliceBits = 32 - kPageBits - kOutcomeBits;
inline constexpr std::uint32_t kMaxBatchSlices = 1U << kBatchSliceBits;

/// The forecasts at one position, as rows or as masses.
struct Tally {
  std::uint64_t no;
  std::uint64_t yes;
  std::uint64_t unresolved;
};

/// Sums over the forecasts with one outcome, each times its mass.
struct OutcomeSums {
  UInt128 ticks = 0;
  UInt128 squares = 0;
  UInt128 log_loss = 0;
  std::uint64_t mass = 0;
  std::uint64_t padding = 0;

  CALSWEEP_HOST_DEVICE void operator+=(const OutcomeSums& more) {
    ticks += more.ticks;
    squares += more.squares;
    log_loss += more.log_loss;
    mass += more.mass;
  }
};

struct Segment {
  OutcomeSums no;
  OutcomeSums yes;
  Int128 lowest = 0;  ///< The extremes of the running sum of outcome - probability, in ticks.
  Int128 highest = 0;
  UInt128 concordant =
      0;               ///< Pairs of a no and a yes: 2 if the yes has the higher tick, 1 if tied.
  UInt128 spread = 0;  ///< The sum of (1 - 2p)^2 p (1 - p).
  std::uint64_t unresolved = 0;
  std::uint32_t distinct = 0;  ///< Ticks with resolved forecasts.
  std::uint32_t slice = 0;
  Tick start = 0;  ///< The lowest tick with any forecast.
  Tick first = 0;  ///< The lowest and highest with a resolved one.
  Tick last = 0;
  std::uint32_t padding = 0;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t mass() const { return no.mass + yes.mass; }
  /// The sum of outcome - probability, in ticks.
  [[nodiscard]] CALSWEEP_HOST_DEVICE Int128 residual() const {
    return static_cast<Int128>(UInt128{yes.mass} * kTicksInOne - yes.ticks - no.ticks);
  }

  CALSWEEP_HOST_DEVICE void append(const Segment& next) {
    const Int128 level = residual();
    if (level + next.lowest < lowest) lowest = level + next.lowest;
    if (level + next.highest > highest) highest = level + next.highest;
    concordant += next.concordant + UInt128{2 * no.mass} * next.yes.mass;
    spread += next.spread;
    if (distinct == 0) first = next.first;
    if (next.distinct > 0) last = next.last;
    distinct += next.distinct;
    unresolved += next.unresolved;
    no += next.no;
    yes += next.yes;
  }
};

/// What weighted rows need beside the segment of their masses. Lists are by outcome.
struct WeightSums {
  UInt128 squares[2] = {};  ///< Of the masses.
  UInt128 variance = 0;     ///< Of the squared masses times p (1 - p).
  UInt128 spread = 0;       ///< Of the squared masses times (1 - 2p)^2 p (1 - p).
  Int128 rest_ticks = 0;    ///< Of the rests times their ticks.
  std::int64_t rests[2] = {};
  std::uint64_t coarse[2] = {};
  Tally rows = {};
  std::uint64_t padding = 0;

  /// Adds `more`, or with -1 takes it off.
  CALSWEEP_HOST_DEVICE void append(const WeightSums& more, int sign = 1) {
    CALSWEEP_UNROLL
    for (int outcome = 0; outcome < 2; ++outcome) {
      squares[outcome] += sign * more.squares[outcome];
      rests[outcome] += sign * more.rests[outcome];
      coarse[outcome] += sign * more.coarse[outcome];
    }
    variance += sign * more.variance;
    spread += sign * more.spread;
    rest_ticks += sign * more.rest_ticks;
    rows.no += sign * more.rows.no;
    rows.yes += sign * more.rows.yes;
    rows.unresolved += sign * more.rows.unresolved;
  }
};

struct Segments {
  std::vector<Segment> masses;
  std::vector<WeightSums> weights;  ///< One for each segment, or none if rows have no weights.

  void members(auto& visit) { visit(masses, weights); }
};

// Segments are copied whole, from the device and between ranks, so every byte must have a value.
static_assert(std::has_unique_object_representations_v<Segment>);
static_assert(std::has_unique_object_representations_v<WeightSums>);

}  // namespace calsweep::kernels
