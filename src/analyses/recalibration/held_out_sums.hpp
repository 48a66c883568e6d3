// Recalibration's passes over the entries: two before its maps are fitted, and one after.
#pragma once

#include "engine/clusters/entry_table.hpp"
#include "kernels/shared/random.hpp"

namespace calsweep::analyses {

/// Where a cluster was dealt.
struct Deal {
  std::uint8_t fold;
  std::uint8_t group;  ///< For the jackknife. If the split is by time, groups are in order of time.
};

/// Deals the clusters into folds. By time there are two: the maps are fitted on the first, and
/// judged on the second. Otherwise each fold is judged under the maps that were fitted on all the
/// others.
struct Split {
  static constexpr std::uint32_t kMostFolds = 5, kGroups = 256;

  Time first_held_out = kNoTime;  ///< With one, no time is early.
  /// If so, each row is a cluster, and equal rows are one entry.
  bool independent_rows = false;
  /// By time, on the device: when each group begins. Clusters are dealt at random among groups that
  /// begin together.
  const Time* group_starts = nullptr;

  [[nodiscard]] CALSWEEP_HOST_DEVICE bool by_time() const { return first_held_out != kNoTime; }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t folds() const {
    return by_time() ? 2 : kMostFolds;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t first_judged() const {
    return by_time() ? 1 : 0;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t judged() const {
    return folds() - first_judged();
  }

  /// `copy` tells equal rows apart. The seed is fixed, so that no verdict depends on --seed.
  template <class Table>
  [[nodiscard]] CALSWEEP_HOST_DEVICE Deal deal(const Table& table, std::uint32_t cluster,
                                               std::uint32_t copy) const {
    const kernels::RandomBits bits =
        kernels::random_bits(0, kernels::RandomUse::recalibration, table.hashes[cluster], copy);
    if (!by_time())
      return {static_cast<std::uint8_t>(bits.high % kMostFolds),
              static_cast<std::uint8_t>(bits.low % kGroups)};
    const Time time = table.times[cluster].earliest();
    if (time < first_held_out) return {0, 0};
    const std::uint32_t end = kernels::first_not(
        {0, kGroups}, [&](std::uint32_t at) { return group_starts[at] <= time; });
    const std::uint32_t first = kernels::first_not(
        {0, end}, [&](std::uint32_t at) { return group_starts[at] < group_starts[end - 1]; });
    return {
        1, static_cast<std::uint8_t>(first + static_cast<std::uint32_t>(bits.low) % (end - first))};
  }
};

/// An entry's part in one true cluster.
struct DealtEntry {
  Deal deal;
  std::uint32_t at, slice, total;
  std::uint64_t mass;
};

struct DealtTable : engine::EntryTable {
  Split split;
  const Deal* deals;  ///< By cluster.

  /// An entry is listed once, or for each of its rows if they are independent.
  [[nodiscard]] CALSWEEP_HOST_DEVICE engine::ListedEntry item(std::uint32_t at) const {
    return {at, split.independent_rows ? rows[at] : 1};
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE DealtEntry listed(engine::ListedEntry entry,
                                                       std::uint32_t copy) const {
    const std::uint32_t at = entry.at;
    return {copy == 0 ? deals[cluster(at)] : split.deal(*this, cluster(at), copy), at, slice(at),
            total(at), entry.listings == 1 ? mass(at) : mass(at) / entry.listings};
  }
};

/// A thread for each cluster.
struct DealEachCluster {
  engine::EntryTable table;
  Split split;
  Deal* deals;
  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t cluster) const {
    deals[cluster] = split.deal(table, cluster, 0);
  }
};

struct DealClusters {
  using Table = engine::EntryTable;
  using Made = DealtTable;
  Split split;

  static kernels::Footprint footprint() { return {0, sizeof(Deal), 0}; }

  template <class Device>
  class On {
   public:
    explicit On(Device& device) : device_(device) {}
    DealtTable run(const DealClusters& step, const Table& table, kernels::Totals /*totals*/) {
      const std::uint32_t clusters = table.size > 0 ? table.clusters : 0;
      Deal* deals = device_.room(deals_, clusters);
      device_.for_each(clusters, DealEachCluster{table, step.split, deals});
      return {table, step.split, deals};
    }

   private:
    Device& device_;
    kernels::ArrayOn<Device, Deal> deals_;
  };
};

struct PassOverDeals {
  using Table = DealtTable;
  std::uint32_t parts;

  CALSWEEP_HOST_DEVICE static engine::ListedEntry item(const Table& table, std::uint32_t at) {
    return table.item(at);
  }
};

/// Its parts are the totals.
struct SumFoldMasses : PassOverDeals {
  kernels::TotalsList<std::uint64_t> masses;  ///< [total][fold]

  template <class Take>
  CALSWEEP_HOST_DEVICE static void list(const Table& table, engine::ListedEntry entry,
                                        std::uint32_t copy, const Take& take) {
    take(table.total(entry.at), table.listed(entry, copy));
  }
  CALSWEEP_HOST_DEVICE void finish(const Table& table, const DealtEntry& own, kernels::Group,
                                   kernels::Totals totals) const {
    totals.add(totals[masses][std::size_t{own.total} * table.split.folds() + own.deal.fold],
               own.mass);
  }
};

struct FoldSizes {
  std::uint64_t clusters;
  kernels::Exact<double> size_squares;  ///< Of their masses times the slice's `per_mass`.
};

/// Its parts are the folds of each slice, kMostFolds to a slice.
struct SumFoldSizes : PassOverDeals {
  struct Sums {
    std::uint64_t mass;
    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) { mass += more.mass; }
  };
  const double* per_mass;  ///< By slice: what brings its mass below 1.
  kernels::TotalsList<FoldSizes> of_folds;

  CALSWEEP_HOST_DEVICE static bool stand_alone(const Table& table) {
    return table.split.independent_rows;
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE static void list(const Table& table, engine::ListedEntry entry,
                                        std::uint32_t copy, const Take& take) {
    const DealtEntry own = table.listed(entry, copy);
    take(own.slice * Split::kMostFolds + own.deal.fold, Sums{own.mass});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    FoldSizes& own = totals[of_folds][group.part];
    totals.add(own.clusters, 1);
    totals.add(own.size_squares, kernels::square(kernels::as_double(sums.mass) *
                                                 per_mass[group.part / Split::kMostFolds]));
  }
};

/// The versions of a forecast: as it was, and then after each map.
inline constexpr std::uint32_t kVersions = 4;

struct MappedCell {
  Tick ticks[kVersions];
  std::uint8_t bins[kVersions];
};

/// A group's sums for each version, each times the row's mass and kUnit in the slice's `per_mass`.
struct HeldOutTotals {
  static constexpr double kUnit = 1.0 / 16;  ///< A log loss is at most 21.
  kernels::Exact<kernels::Quad> squared_errors, log_losses;
  kernels::Exact<double> mass;
};

/// Its parts are the groups of each slice.
struct SumHeldOut : PassOverDeals {
  const double* per_mass;
  const MappedCell* cells;  ///< [cell][judged fold]
  std::uint32_t bins;
  kernels::TotalsList<HeldOutTotals> of_groups;
  kernels::TotalsList<kernels::Exact<double>> residuals;  ///< [part][bin][version]

  template <class Take>
  CALSWEEP_HOST_DEVICE static void list(const Table& table, engine::ListedEntry entry,
                                        std::uint32_t copy, const Take& take) {
    const DealtEntry own = table.listed(entry, copy);
    if (own.deal.fold >= table.split.first_judged())
      take(own.slice * Split::kGroups + own.deal.group, own);
  }
  CALSWEEP_HOST_DEVICE void finish(const Table& table, const DealtEntry& own, kernels::Group group,
                                   kernels::Totals totals) const {
    using kernels::Quad;
    const MappedCell cell =
        cells[own.total / 2 * table.split.judged() + own.deal.fold - table.split.first_judged()];
#ifndef __CUDACC__
    fetch_ahead(table, own.at, totals);
#endif
    const bool happened = own.total % 2 != 0;
    const auto residual_of = [&](Tick tick) {
      return static_cast<std::int32_t>((happened ? kTicksInOne : 0) - tick);
    };
    const Quad errors = Quad::of(residual_of(cell.ticks[0]), residual_of(cell.ticks[1]),
                                 residual_of(cell.ticks[2]), residual_of(cell.ticks[3])) /
                        1e9;
    const Quad chances =
        Quad::of(chance_given(cell.ticks[0], happened), chance_given(cell.ticks[1], happened),
                 chance_given(cell.ticks[2], happened), chance_given(cell.ticks[3], happened));
    const double share = kernels::as_double(own.mass) * per_mass[own.slice] * HeldOutTotals::kUnit;
    HeldOutTotals& scores = totals[of_groups][group.part];
    totals.add(scores.mass, share);
    totals.add(scores.squared_errors, kernels::square(errors) * share);
    totals.add(scores.log_losses, kernels::log_of(chances) * -share);
    const kernels::Exact<Quad> shares = kernels::exact(errors * share);
    CALSWEEP_UNROLL
    for (std::uint32_t version = 0; version < kVersions; ++version) {
      totals.add(
          totals[residuals]
                [(std::size_t{group.part} * bins + cell.bins[version]) * kVersions + version],
          shares.lane(version));
    }
  }

  /// The groups' totals outgrow the cache, and clusters come in no order of time.
  void fetch_ahead(const Table& table, std::uint32_t at, kernels::Totals totals) const {
    const std::uint32_t later = std::min(at + 6, table.size - 1);
    const std::size_t part =
        table.slice(later) * Split::kGroups + table.deals[table.cluster(later)].group;
    const std::uint32_t bin = cells[table.total(later) / 2 * table.split.judged()].bins[0];
    const HeldOutTotals& scores = totals[of_groups][part];
    const kernels::Exact<double>* own = &totals[residuals][(part * bins + bin) * kVersions];
    for (const void* line : std::initializer_list<const void*>{
             &scores.squared_errors, &scores.log_losses, &scores.mass, own, own + kVersions - 1})
      __builtin_prefetch(line, 1);
  }
};

}  // namespace calsweep::analyses
