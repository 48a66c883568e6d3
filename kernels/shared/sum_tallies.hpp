// From sorted tallies to a segment.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/portable_math.hpp"
#include "kernels/shared/segment.hpp"

namespace calsweep::kernels {

namespace tally_sums {

/// Up to this many tallies, each of fewer forecasts than that, can be summed in 64 bits.
inline constexpr std::uint32_t kStretch = 256;
inline constexpr std::uint64_t kSmallCount = 1 << 12;

CALSWEEP_HOST_DEVICE std::uint64_t spread_of(Tick tick) {
  const double p = static_cast<std::int32_t>(tick) * 1e-9;
  const double q = static_cast<std::int32_t>(kTicksInOne - tick) * 1e-9;
  return fixed_point(p * q * (q - p) * (q - p));
}

CALSWEEP_HOST_DEVICE Segment of_one(Tick tick, Tally tally) {
  const auto sums = [&](std::uint64_t rows, bool happened) {
    return OutcomeSums{UInt128{rows} * tick, UInt128{rows} * tick * tick,
                       UInt128{rows} * fixed_point(log_loss(tick, happened)), rows};
  };
  Segment sum = {sums(tally.no, false), sums(tally.yes, true)};
  (sum.residual() < 0 ? sum.lowest : sum.highest) = sum.residual();
  sum.concordant = UInt128{tally.no} * tally.yes;
  sum.spread = UInt128{sum.mass()} * spread_of(tick);
  sum.unresolved = tally.unresolved;
  sum.distinct = sum.mass() > 0 ? 1 : 0;
  sum.first = sum.last = sum.mass() > 0 ? tick : 0;
  return sum;
}

/// A loop that a CPU can vectorise. Ticks count from the page's start, and 63-bit values are
/// summed in halves.
template <bool Happened, class Position>
CALSWEEP_HOST_DEVICE OutcomeSums of_outcome(const Position* positions, const Tally* tallies,
                                            std::size_t size, Tick page_start, UInt128& spread) {
  std::uint64_t count = 0, offsets = 0, squares = 0;
  std::uint64_t low_loss = 0, high_loss = 0, low_spread = 0, high_spread = 0;
  for (std::size_t at = 0; at < size; ++at) {
    const std::uint64_t rows = Happened ? tallies[at].yes : tallies[at].no;
    const std::uint32_t offset = positions[at] % kPageTicks;
    const std::uint64_t loss = fixed_point(log_loss(page_start + offset, Happened));
    const std::uint64_t own_spread = spread_of(page_start + offset);
    count += rows;
    offsets += rows * offset;
    squares += rows * offset * offset;
    low_loss += rows * (loss & 0xFFFF'FFFF);
    high_loss += rows * (loss >> 32);
    low_spread += rows * (own_spread & 0xFFFF'FFFF);
    high_spread += rows * (own_spread >> 32);
  }
  spread += (UInt128{high_spread} << 32) + low_spread;
  const UInt128 ticks = UInt128{count} * page_start + offsets;
  return {ticks, (ticks + offsets) * page_start + squares, (UInt128{high_loss} << 32) + low_loss,
          count};
}

/// False if the counts are too large.
template <class Position>
CALSWEEP_HOST_DEVICE bool of_stretch(const Position* positions, const Tally* tallies,
                                     std::uint32_t size, Tick page_start, Segment& sum) {
  std::uint64_t level = 0, earlier_no = 0, concordant = 0, unresolved = 0, count_bits = 0;
  std::int64_t lowest = 0, highest = 0;
  std::uint32_t distinct = 0;
  for (std::size_t at = 0; at < size; ++at) {
    const Tally tally = tallies[at];
    const std::uint64_t count = tally.no + tally.yes;
    level += tally.yes * kTicksInOne - count * (page_start + positions[at] % kPageTicks);
    const auto now = static_cast<std::int64_t>(level);
    lowest = now < lowest ? now : lowest;
    highest = now > highest ? now : highest;
    concordant += tally.yes * (2 * earlier_no + tally.no);
    earlier_no += tally.no;
    unresolved += tally.unresolved;
    distinct += count > 0 ? 1 : 0;
    count_bits |= count;
  }
  if (count_bits >= kSmallCount) return false;
  sum.unresolved = unresolved;
  if (distinct == 0) return true;
  sum.no = of_outcome<false>(positions, tallies, size, page_start, sum.spread);
  sum.yes = of_outcome<true>(positions, tallies, size, page_start, sum.spread);
  sum.lowest = lowest;
  sum.highest = highest;
  sum.concordant = concordant;
  sum.distinct = distinct;
  std::uint32_t first = 0;
  std::uint32_t last = size - 1;
  while (tallies[first].no + tallies[first].yes == 0) ++first;
  while (tallies[last].no + tallies[last].yes == 0) --last;
  sum.first = page_start + positions[first] % kPageTicks;
  sum.last = page_start + positions[last] % kPageTicks;
  return true;
}

}  // namespace tally_sums

/// Sums tallies of one slice in one page.
template <class Position>
CALSWEEP_HOST_DEVICE Segment sum_tallies(const Position* positions, const Tally* tallies,
                                         std::uint32_t size, Tick page_start) {
  using tally_sums::kStretch;
  Segment sum;
  sum.start = page_start + positions[0] % kPageTicks;
  for (std::uint32_t first = 0; first < size; first += kStretch) {
    const std::uint32_t length = size - first < kStretch ? size - first : kStretch;
    Segment stretch;
    if (tally_sums::of_stretch(positions + first, tallies + first, length, page_start, stretch)) {
      sum.append(stretch);
      continue;
    }
    for (std::uint32_t at = first; at < first + length; ++at) {
      sum.append(tally_sums::of_one(page_start + positions[at] % kPageTicks, tallies[at]));
    }
  }
  return sum;
}

}  // namespace calsweep::kernels
