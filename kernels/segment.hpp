// A slice's forecasts between two cuts, as integers. Segments join in order, and the result does
// not depend on where they were cut.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/forecast_key.hpp"
#include "kernels/portable_math.hpp"

namespace calsweep {

/// The axis is sorted a page at a time. A position is a slice's number in its batch, then a tick
/// within the page; a sort key is a position, then an outcome.
inline constexpr int kPageBits = 20;
inline constexpr std::uint32_t kPageTicks = 1U << kPageBits;
inline constexpr std::uint32_t kPages = kTicksInOne / kPageTicks + 1;
inline constexpr int kBatchSliceBits = 32 - kPageBits - kOutcomeBits;
inline constexpr std::uint32_t kMaxBatchSlices = 1U << kBatchSliceBits;

/// The forecasts at one position.
struct Tally {
  std::uint64_t no;
  std::uint64_t yes;
  std::uint64_t unresolved;
};

/// The unit of sums that are not whole numbers of ticks.
inline constexpr double kFixedPointOne = 0x1p58;

/// Sums over the forecasts with one outcome.
struct OutcomeSums {
  UInt128 ticks = 0;
  UInt128 squares = 0;
  UInt128 log_loss = 0;
  std::uint64_t count = 0;

  CALSWEEP_HOST_DEVICE void operator+=(const OutcomeSums& more) {
    ticks += more.ticks;
    squares += more.squares;
    log_loss += more.log_loss;
    count += more.count;
  }
};

struct Segment {
  OutcomeSums no;
  OutcomeSums yes;
  Int128 lowest = 0;  ///< The extremes of the running sum of outcome - probability, in ticks.
  Int128 highest = 0;
  UInt128 concordant = 0;  ///< Pairs of a no and a later yes count 2, ties 1.
  UInt128 spread = 0;      ///< The sum of (1 - 2p)^2 p (1 - p).
  std::uint64_t unresolved = 0;
  std::uint32_t distinct = 0;  ///< Ticks with resolved forecasts.
  std::uint32_t slice = 0;
  Tick start = 0;  ///< The lowest tick with any forecast.
  Tick first = 0;  ///< The lowest and highest with a resolved one.
  Tick last = 0;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t count() const { return no.count + yes.count; }
  /// The sum of outcome - probability, in ticks.
  [[nodiscard]] CALSWEEP_HOST_DEVICE Int128 residual() const {
    return static_cast<Int128>(UInt128{yes.count} * kTicksInOne - yes.ticks - no.ticks);
  }

  CALSWEEP_HOST_DEVICE void append(const Segment& next) {
    const Int128 level = residual();
    if (level + next.lowest < lowest) lowest = level + next.lowest;
    if (level + next.highest > highest) highest = level + next.highest;
    concordant += next.concordant + UInt128{2 * no.count} * next.yes.count;
    spread += next.spread;
    if (distinct == 0) first = next.first;
    if (next.distinct > 0) last = next.last;
    distinct += next.distinct;
    unresolved += next.unresolved;
    no += next.no;
    yes += next.yes;
  }
};

CALSWEEP_HOST_DEVICE std::uint64_t fixed_point(double value) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value * kFixedPointOne));
}

/// Sums tallies of one slice in one page.
CALSWEEP_HOST_DEVICE Segment sum_tallies(const std::uint32_t* positions, const Tally* tallies,
                                         std::uint32_t size, Tick page_start) {
  Segment sum;
  sum.slice = positions[0] >> kPageBits;
  sum.start = page_start + positions[0] % kPageTicks;
  Int128 level = 0;
  for (std::uint32_t at = 0; at < size; ++at) {
    const Tally tally = tallies[at];
    sum.unresolved += tally.unresolved;
    const std::uint64_t count = tally.no + tally.yes;
    if (count == 0) continue;
    const Tick tick = page_start + positions[at] % kPageTicks;
    if (sum.distinct++ == 0) sum.first = tick;
    sum.last = tick;

    level += static_cast<Int128>(UInt128{tally.yes} * kTicksInOne - UInt128{count} * tick);
    sum.lowest = level < sum.lowest ? level : sum.lowest;
    sum.highest = level > sum.highest ? level : sum.highest;
    sum.concordant += UInt128{tally.yes} * (2 * sum.no.count + tally.no);
    const std::uint64_t square = std::uint64_t{tick} * tick;
    const double variance = static_cast<double>(std::int64_t{tick} * (kTicksInOne - tick)) * 1e-18;
    sum.spread += UInt128{count} * fixed_point(fabs(variance * (1 - 4 * variance)));

    // Most ticks of continuous forecasts have one outcome, and so need one logarithm.
    const std::uint64_t loss = fixed_point(log_loss(tick, tally.yes > 0));
    const bool both = (tally.no > 0) & (tally.yes > 0);
    const std::uint64_t no_loss = both ? fixed_point(log_loss(tick, false)) : loss;
    const auto sums = [&](std::uint64_t rows, std::uint64_t row_loss) {
      return OutcomeSums{UInt128{rows} * tick, UInt128{rows} * square, UInt128{rows} * row_loss,
                         rows};
    };
    sum.no += sums(tally.no, no_loss);
    sum.yes += sums(tally.yes, loss);
  }
  return sum;
}

}  // namespace calsweep
