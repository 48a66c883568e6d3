// Bets against calibration, one on each cluster, summed by block of deadlines.
#pragma once

#include "analyses/paired/forecast.hpp"
#include "kernels/clusters/pass.hpp"

namespace calsweep::analyses {

/// Blocks of 2^bits microseconds, counted from 1970. Those of a longer archive are unions of these.
struct DeadlineBlocks {
  static constexpr std::uint32_t kMost = 256;
  /// From 18 minutes to 102 days.
  static constexpr int kLeastBits = 30, kMostBits = 43;

  int bits;
  std::int64_t first;
  std::uint32_t size;

  /// A stray deadline counts in the nearest.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t of(Time deadline) const {
    const std::int64_t block = (deadline >> bits) - first;
    return block < 0 ? 0 : block < size ? static_cast<std::uint32_t>(block) : size - 1;
  }
};

/// What some bets paid for each unit of stake, on a lean and on a slope; and then the variance of
/// each. That is a third of the squared payoff, and two thirds of what calibration implies for it.
using Payoffs = kernels::Quad;
inline constexpr std::size_t kDirections = 2;

/// A bet rests on the cluster's first rows for its first deadline. They are known before any of its
/// outcomes, and no later look at the archive changes them.
struct SumBets : kernels::RowsBySlice {
  static constexpr bool kHasManyTotals = true;
  static constexpr double kUnit = 0x1p-26;

  struct Sums {
    /// The two payoffs and their two deviations, each times its row's mass in `per_mass`.
    kernels::Exact<kernels::Quad> terms;
    UInt128 earliness;  ///< Of the deadline, and then of the time.
    std::uint64_t mass;

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      if (mass == 0 || more.earliness > earliness) {
        *this = more;
      } else if (more.earliness == earliness) {
        terms += more.terms;
        mass += more.mass;
      }
    }
  };
  struct Item : kernels::RowInSlices {
    kernels::Quad terms;
    UInt128 earliness;
  };

  ForecastTable forecasts;
  const double* per_mass;  ///< By slice: what brings its mass below 1.
  DeadlineBlocks blocks;
  kernels::TotalsList<kernels::Exact<Payoffs>> of_blocks;  ///< [slice][block], times kUnit.

  [[nodiscard]] CALSWEEP_HOST_DEVICE Item item(const Table& table, std::uint32_t row) const {
    const Forecast own = forecasts[table.columns.keys[row]];
    const double half_logit = own.logit() / 2;
    const double lean = half_logit < -1 ? -1 : half_logit > 1 ? 1 : half_logit;
    Item bet = {{table, row},
                kernels::Quad::of(own.residual, lean * own.residual, own.deviation,
                                  fabs(lean) * own.deviation),
                UInt128{kernels::earliness(table.deadline(row))} << 64 |
                    kernels::earliness(table.time(row))};
    if (table.weight(row) == 0) bet.listings = 0;
    return bet;
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const Item& own, std::uint32_t listing,
                                 const Take& take) const {
    const std::uint32_t slice = own.slice(table, listing);
    const std::uint64_t mass = table.mass_in(slice, own.row);
    take(slice, Sums{kernels::exact(own.terms * (kernels::as_double(mass) * per_mass[slice])),
                     own.earliness, mass});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    const kernels::Quad means =
        sums.terms.values() / (kernels::as_double(sums.mass) * per_mass[group.part]);
    const kernels::Quad squares = kernels::square(means);
    const auto deadline =
        static_cast<Time>(kernels::earliness(static_cast<std::uint64_t>(sums.earliness >> 64)));
    totals.add(totals[of_blocks][group.part * blocks.size + blocks.of(deadline)],
               Payoffs::of(means[0], means[1], (squares[0] + 2 * squares[2]) / 3,
                           (squares[1] + 2 * squares[3]) / 3) *
                   kUnit);
  }
};

}  // namespace calsweep::analyses
