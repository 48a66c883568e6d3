// The baseline's residuals y - m, by the edge p - m that the forecasts claim over it.
#pragma once

#include "analyses/gaps/gap_sums.hpp"

namespace calsweep::analyses {

inline constexpr std::int32_t kEdgeBins = 9;

/// In ticks: from -1 for the end 0, through -0.2, -0.1, -0.05, -0.02 and their opposites, to 1.
CALSWEEP_HOST_DEVICE std::int32_t end_of_edge_bin(std::int32_t end) {
  const std::int32_t outward = 2 * end > kEdgeBins ? end - 5 : 4 - end;
  const std::int32_t hundredths = outward == 0 ? 2 : outward < 4 ? 5 << (outward - 1) : 100;
  return (2 * end > kEdgeBins ? hundredths : -hundredths) * std::int32_t{kTicksInOne / 100};
}

/// A slice's parts are its bins, and then all rows with an edge, each on the side that it favours.
struct SumEdges : PassOverGaps {
  static constexpr bool kHasManyTotals = true;
  static constexpr std::uint32_t kPartsInSlice = kEdgeBins + 1;

  struct Item : kernels::RowInSlices {
    std::int32_t edge = 0;
    std::uint32_t bin = 0;
  };

  const GapUnits* units;
  std::int32_t left_closed;  ///< 1 if an edge on the end of a bin goes to the upper one.

  [[nodiscard]] CALSWEEP_HOST_DEVICE Item item(const Table& table, std::uint32_t row) const {
    const ForecastKey quote = table.columns.baselines[row];
    Item own = {{table, row},
                static_cast<std::int32_t>(tick_of(table.columns.keys[row]) - tick_of(quote))};
    own.listings *= is_forecast(quote) ? 2 : 0;
    CALSWEEP_UNROLL
    for (std::int32_t end = 1; end < kEdgeBins; ++end)
      own.bin += own.edge > end_of_edge_bin(end) - left_closed ? 1 : 0;
    return own;
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const Item& own, std::uint32_t listing,
                                 const Take& take) const {
    const bool is_by_side = listing % 2 != 0;
    if (is_by_side && own.edge == 0) return;
    const std::uint32_t slice = own.slice(table, listing / 2);
    const GapRows row =
        GapRows::of(table.columns.baselines[own.row] | (table.columns.keys[own.row] & 1U),
                    own.edge / 1e9, table.mass_in(slice, own.row), units[slice]);
    take(slice * kPartsInSlice + (is_by_side ? kEdgeBins : own.bin),
         Sums{row.reversed_if(is_by_side && own.edge < 0), Moment::of(table, own.row)});
  }
};

}  // namespace calsweep::analyses
