// A slice's residuals by the span of time in which the forecasts were made.
#pragma once

#include "analyses/gaps/gap_sums.hpp"

namespace calsweep::analyses {

inline constexpr std::uint32_t kMostSpans = 24;

/// The mean gap, and the same with each forecast as the chance of the side that it doubts.
template <class Sums>
struct GapAndOverconfidence {
  Sums gap, overconfidence;
};

/// Its parts are the spans of the batch's first slices.
struct SumSpans : kernels::RowsBySlice {
  static constexpr std::uint32_t kSearchedStarts = 32;

  struct Sums : GapAndOverconfidence<GapRows> {
    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      gap += more.gap;
      overconfidence += more.overconfidence;
    }
  };
  struct Item : kernels::RowInSlices {
    std::uint32_t span = 0;
  };

  const Time* starts;  ///< Filled up to kSearchedStarts with times that are never reached.
  const GapUnits* units;
  kernels::TotalsList<GapAndOverconfidence<GapTotals>> of_spans;

  [[nodiscard]] CALSWEEP_HOST_DEVICE Item item(const Table& table, std::uint32_t row) const {
    const Time time = engine::time_or_deadline(table.time(row), table.deadline(row));
    Item own = {{table, row}};
    if (time == kNoTime) own.listings = 0;
    CALSWEEP_UNROLL
    for (std::uint32_t step = kSearchedStarts / 2; step > 0; step /= 2)
      own.span += starts[own.span + step] <= time ? step : 0;
    return own;
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const Item& own, std::uint32_t listing,
                                 const Take& take) const {
    const std::uint32_t slice = own.slice(table, listing);
    if (slice * kMostSpans >= parts) return;
    const ForecastKey key = table.columns.keys[own.row];
    const GapRows row = GapRows::of(key, 0, table.mass_in(slice, own.row), units[slice]);
    take(slice * kMostSpans + own.span,
         Sums{{row, tick_of(key) == kTicksInOne / 2
                        ? GapRows()
                        : row.reversed_if(tick_of(key) > kTicksInOne / 2)}});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    GapAndOverconfidence<GapTotals>& own = totals[of_spans][group.part];
    own.gap.add(sums.gap, totals);
    if (sums.overconfidence.counts[GapRows::kRows] > 0)
      own.overconfidence.add(sums.overconfidence, totals);
  }
};

}  // namespace calsweep::analyses
