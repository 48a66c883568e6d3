// Bets against calibration, one on each cluster, whose winnings make an e-value.
#pragma once

#include "analyses/paired/forecast.hpp"
#include "kernels/clusters/pass.hpp"

namespace calsweep::analyses {

/// A slice's bets. A Quad has the bettors of one stake: for and against a lean, and for and against
/// a slope.
struct Wealth {
  static constexpr std::uint32_t kStakes = 6, kBettors = 4 * kStakes;
  static constexpr double kLeastStake = 0.025;  ///< Each is twice the one before.
  static constexpr double kUnit = 0x1p-26;

  kernels::Exact<kernels::Quad> logs[kStakes];  ///< Of each bettor's wealth, times kUnit.
  /// Most bets are on a single round forecast. Those are only counted, by its place in the table.
  std::uint64_t on_round_forecast[ForecastTable::kSize];

  /// What a bet on a forecast pays on a lean and on a slope, and then 1.
  CALSWEEP_HOST_DEVICE static kernels::Quad payoffs_of(const Forecast& own) {
    const double half_logit = own.logit() / 2;
    const double lean = half_logit < -1 ? -1 : half_logit > 1 ? 1 : half_logit;
    return kernels::Quad::of(own.residual, lean * own.residual, 1, 0);
  }
  /// The logarithm of what the bet multiplies each wealth by.
  CALSWEEP_HOST_DEVICE static kernels::Quad log_gains(const kernels::Quad& payoffs,
                                                      std::uint32_t stake) {
    const double size = kLeastStake * (1 << stake);
    return kernels::log_of(1 + payoffs.pick<0, 0, 1, 1>() *
                                   kernels::Quad::of(size, -size, size, -size));
  }
};

/// A bet rests on the cluster's first rows for its first deadline. They are known before any of its
/// outcomes, and no later look at the archive changes them.
struct SumBets : kernels::RowsBySlice {
  struct Sums {
    kernels::Exact<kernels::Quad> payoffs;  ///< Each times its row's mass.
    UInt128 earliness;                      ///< Of the deadline, and then of the time.
    /// A place in the ForecastTable, if every row has that forecast.
    std::uint32_t place;
    bool has_rows;

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      if (!has_rows || more.earliness > earliness) {
        *this = more;
      } else if (more.has_rows && more.earliness == earliness) {
        payoffs += more.payoffs;
        if (place != more.place) place = ForecastTable::kSize;
      }
    }
  };
  struct Item : kernels::RowInSlices {
    kernels::Quad payoffs;
    UInt128 earliness;
    std::uint32_t place;
  };

  ForecastTable forecasts;
  const double* per_mass;  ///< By slice: what brings its mass below 1.
  kernels::TotalsList<Wealth> of_slices;

  [[nodiscard]] CALSWEEP_HOST_DEVICE Item item(const Table& table, std::uint32_t row) const {
    const ForecastKey key = table.columns.keys[row];
    Item bet = {{table, row},
                Wealth::payoffs_of(forecasts[key]),
                UInt128{kernels::earliness(table.deadline(row))} << 64 |
                    kernels::earliness(table.time(row)),
                ForecastTable::place_of(key)};
    if (table.weight(row) == 0) bet.listings = 0;
    return bet;
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const Item& own, std::uint32_t listing,
                                 const Take& take) const {
    const std::uint32_t slice = own.slice(table, listing);
    const double share = kernels::as_double(table.mass_in(slice, own.row)) * per_mass[slice];
    take(slice, Sums{kernels::exact(own.payoffs * share), own.earliness, own.place, true});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    Wealth& wealth = totals[of_slices][group.part];
    if (sums.place < ForecastTable::kSize)
      return totals.add(wealth.on_round_forecast[sums.place], 1);
    const kernels::Quad payoffs = sums.payoffs.values() / sums.payoffs[2];
    for (std::uint32_t stake = 0; stake < Wealth::kStakes; ++stake)
      totals.add(wealth.logs[stake], Wealth::log_gains(payoffs, stake) * Wealth::kUnit);
  }
};

}  // namespace calsweep::analyses
