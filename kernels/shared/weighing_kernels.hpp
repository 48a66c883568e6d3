// The binner's kernels for weighted rows. They add each row's mass to the tally that counted it.
#pragma once

#include "kernels/shared/cuts.hpp"
#include "kernels/shared/row_loader.hpp"

namespace calsweep::kernels {

/// Of the resolved forecasts at one position, by outcome.
struct WeightCounters {
  WideCounter squares[2];
  std::uint64_t rests[2], coarse[2];
};

/// A thread for each row.
template <class Position>
struct WeighTallies {
  LoadedRows rows;
  SliceMap slices;
  Positions format;
  const Position* positions;
  std::uint32_t size;
  Tally* masses;
  WeightCounters* counters;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const Row row = rows[at];
    const IndexRange own = slices.of(row.atom);
    for (std::uint32_t member = own.first; member < own.end(); ++member) {
      const std::uint32_t slice = slices.members[member];
      const Position position =
          Position{slice} << format.tick_bits | (tick_of(row.key) - format.first_tick);
      const std::uint32_t tally =
          first_not({0, size}, [&](std::uint32_t other) { return positions[other] < position; });
      const std::uint64_t mass = slices.mass_in(slice, row);
      const std::uint32_t outcome = row.key & 1U;
      if (!is_resolved(row.key)) {
        add(masses[tally].unresolved, mass);
        continue;
      }
      add(outcome == 0 ? masses[tally].no : masses[tally].yes, mass);
      add(counters[tally].squares[outcome], Int128{mass} * mass);
      add(counters[tally].rests[outcome], slices.scales[slice].rest(row.weight));
      add(counters[tally].coarse[outcome], coarse_mass(mass));
    }
  }
};

/// A thread for each segment, as in SumSegments.
template <class Position>
struct SumWeights {
  Positions format;
  const Position* positions;
  const WeightCounters* counters;
  std::uint32_t size;
  const std::uint32_t* firsts;
  std::uint32_t count;
  WeightSums* sums;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    WeightSums sum;
    const std::uint32_t end = at + 1 < count ? firsts[at + 1] : size;
    for (std::uint32_t tally = firsts[at]; tally < end; ++tally) {
      const Tick tick = format.page_start(positions[tally]) + positions[tally] % kPageTicks;
      WeightSums own;
      for (int outcome = 0; outcome < 2; ++outcome) {
        own.squares[outcome] = counters[tally].squares[outcome].value();
        own.rests[outcome] = static_cast<std::int64_t>(counters[tally].rests[outcome]);
        own.coarse[outcome] = counters[tally].coarse[outcome];
      }
      own.rest_ticks = Int128{own.rests[0] + own.rests[1]} * tick;
      const double p = static_cast<std::int32_t>(tick) * 1e-9;
      const double q = static_cast<std::int32_t>(kTicksInOne - tick) * 1e-9;
      own.variance = share_of(own.squares[0] + own.squares[1], p * q);
      own.spread = share_of(own.variance, (q - p) * (q - p) / 2) * 2;
      sum.add(own);
    }
    sums[at] = sum;
  }

  /// The share is at most a half.
  CALSWEEP_HOST_DEVICE static UInt128 share_of(UInt128 whole, double share) {
    const auto bits = static_cast<std::uint64_t>(share * 0x1p64);
    return (whole >> 64) * bits + (UInt128{static_cast<std::uint64_t>(whole)} * bits >> 64);
  }
};

}  // namespace calsweep::kernels
