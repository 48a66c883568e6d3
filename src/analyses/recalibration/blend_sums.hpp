// The two passes behind the blend m + l (p - m) of a baseline and the forecasts. Entries have no
// baselines, so these take the rows that have one.
#pragma once

#include "analyses/recalibration/held_out_sums.hpp"
#include "engine/clusters/cluster_times.hpp"

namespace calsweep::analyses {

struct PassOverQuotes {
  using Table = engine::TimedTable;

  struct Sums {
    kernels::Exact<kernels::Quad> values;
    std::uint64_t rows;

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      values += more.values;
      rows += more.rows;
    }
  };

  std::uint32_t parts;
  Split split;
  const double* per_mass;  ///< By slice: what brings its mass below 1.

  CALSWEEP_HOST_DEVICE static kernels::RowInSlices item(const Table& table, std::uint32_t row) {
    kernels::RowInSlices own(table, row);
    if (!is_forecast(table.columns.baselines[row])) own.listings = 0;
    return own;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE double share(const Table& table, std::uint32_t slice,
                                                  std::uint32_t row) const {
    return kernels::as_double(table.mass_in(slice, row)) * per_mass[slice] * HeldOutTotals::kUnit;
  }
  /// Calls `take(deal, values)` for the cluster, or for each of its rows if they are independent.
  /// Those are all alike.
  template <class Take>
  CALSWEEP_HOST_DEVICE void deal(const Table& table, const Sums& sums, std::uint32_t cluster,
                                 const Take& take) const {
    const std::uint64_t copies = split.independent_rows ? sums.rows : 1;
    const kernels::Exact<kernels::Quad> values =
        kernels::exact(sums.values.values() / kernels::as_double(copies));
    for (std::uint64_t copy = 0; copy < copies; ++copy)
      take(split.deal(table, cluster, static_cast<std::uint32_t>(copy)), values);
  }
};

struct BlendTotals {
  enum Value : std::uint8_t { kGain, kStepSquare };  ///< (p - m)(y - m), and (p - m)^2.
  kernels::Exact<kernels::Quad> values;
  std::uint64_t clusters;
};

/// Its parts are the slices.
struct SumBlendFolds : PassOverQuotes {
  kernels::TotalsList<BlendTotals> of_folds;  ///< kMostFolds to a slice.

  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const kernels::RowInSlices& own,
                                 std::uint32_t listing, const Take& take) const {
    const std::uint32_t slice = own.slice(table, listing);
    const ForecastKey key = table.columns.keys[own.row];
    const double baseline = tick_of(table.columns.baselines[own.row]) / 1e9;
    const double step = tick_of(key) / 1e9 - baseline;
    take(slice, Sums{kernels::exact(kernels::Quad::of((key & 1U) - baseline, step, 0, 0) *
                                    (step * share(table, slice, own.row))),
                     1});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table& table, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    deal(table, sums, group.cluster, [&](Deal dealt, const kernels::Exact<kernels::Quad>& values) {
      BlendTotals& own = totals[of_folds][group.part * Split::kMostFolds + dealt.fold];
      totals.add(own.values, values);
      totals.add(own.clusters, 1);
    });
  }
};

CALSWEEP_HOST_DEVICE Tick blended(Tick baseline, Tick forecast, double share) {
  return baseline + static_cast<Tick>(static_cast<std::int32_t>(
                        rint(share * static_cast<std::int32_t>(forecast - baseline))));
}

/// It fills the totals of SumHeldOut, with the baseline as version 0 and the blend as version 1.
/// A row is listed under the baseline's mix and that of each judged fold, since its own fold is
/// known only when its cluster ends. The parts are the bins of each mix of each slice.
struct SumHeldOutBlends : PassOverQuotes {
  static constexpr bool kHasManyTotals = true;
  enum Value : std::uint8_t { kSquaredError, kLogLoss, kResidual, kMass };

  const double* shares;  ///< The forecasts' share in each of a slice's mixes.
  const Tick* edges;     ///< A tick above one lies in a later bin.
  std::uint32_t bins;
  kernels::TotalsList<HeldOutTotals> of_groups;
  kernels::TotalsList<kernels::Exact<double>> residuals;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t mixes() const { return 1 + split.judged(); }

  [[nodiscard]] CALSWEEP_HOST_DEVICE kernels::RowInSlices item(const Table& table,
                                                               std::uint32_t row) const {
    kernels::RowInSlices own = PassOverQuotes::item(table, row);
    const Time time = split.by_time() ? table.deadline(row) : kNoTime;
    const bool is_fitted_on = time != kNoTime && time < split.first_held_out;
    own.listings *= is_fitted_on ? 0 : mixes();
    return own;
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const kernels::RowInSlices& own,
                                 std::uint32_t listing, const Take& take) const {
    const std::uint32_t slice = own.slice(table, listing / mixes());
    const std::uint32_t mix = slice * mixes() + listing % mixes();
    const ForecastKey key = table.columns.keys[own.row];
    const Tick tick = blended(tick_of(table.columns.baselines[own.row]), tick_of(key), shares[mix]);
    const double residual = (key & 1U) - tick / 1e9;
    const kernels::Quad values =
        kernels::Quad::of(residual * residual, log_loss(tick, (key & 1U) != 0), residual, 1);
    take(mix * bins +
             kernels::first_not({0, bins - 1}, [&](std::uint32_t at) { return edges[at] < tick; }),
         Sums{kernels::exact(values * share(table, slice, own.row)), 1});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table& table, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    const std::uint32_t slice = group.part / bins / mixes(), mix = group.part / bins % mixes();
    const std::uint32_t version = mix > 0 ? 1 : 0;
    deal(table, sums, group.cluster, [&](Deal dealt, const kernels::Exact<kernels::Quad>& values) {
      if (dealt.fold < split.first_judged()) return;
      if (mix > 0 && mix - 1 != dealt.fold - split.first_judged()) return;
      const std::size_t part = std::size_t{slice} * Split::kGroups + dealt.group;
      HeldOutTotals& scores = totals[of_groups][part];
      const auto add = [&](kernels::Exact<kernels::Quad>& total, Value value) {
        totals.add(reinterpret_cast<std::uint64_t*>(&total.coarse)[version], values.coarse[value]);
        totals.add(reinterpret_cast<std::uint64_t*>(&total.fine)[version], values.fine[value]);
      };
      add(scores.squared_errors, kSquaredError);
      add(scores.log_losses, kLogLoss);
      totals.add(totals[residuals][(part * bins + group.part % bins) * kVersions + version],
                 values.lane(kResidual));
      if (mix == 0) totals.add(scores.mass, values.lane(kMass));
    });
  }
};

}  // namespace calsweep::analyses
