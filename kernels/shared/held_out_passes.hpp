// Recalibration's two passes over the entries: one before its maps are fitted, and one after.
#pragma once

#include "core/fixed_point.hpp"
#include "core/portable_math.hpp"
#include "kernels/shared/entries.hpp"
#include "kernels/shared/random.hpp"

namespace calsweep::kernels {

/// Deals the clusters into folds. By time there are two: the maps are fitted on the first, and
/// judged on the second. Otherwise each fold is judged under the maps that were fitted on all the
/// others.
struct Split {
  static constexpr std::uint32_t kMostFolds = 5;
  /// The clusters that are judged are dealt by lot into this many groups.
  static constexpr std::uint32_t kLots = 256;

  Time first_held_out = kNoTime;  ///< With one, no time is early.
  /// If so, each row is a cluster, and equal rows are stored as one.
  bool independent_rows = false;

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

  /// Calls `visit(each, fold, lot)` for each true cluster. It has the mass `each` of the one entry,
  /// or if that is 0, all of every entry. The seed is fixed, so that no verdict depends on --seed.
  template <class Visit>
  CALSWEEP_HOST_DEVICE void for_each(const Entries& entries, const ClusterInSlice& cluster,
                                     const Visit& visit) const {
    const std::uint32_t clusters = independent_rows ? entries.rows[cluster.entries.first] : 1;
    const std::uint64_t each =
        independent_rows ? entries.mass(cluster.entries.first) / clusters : 0;
    for (std::uint32_t number = 0; number < clusters; ++number) {
      const RandomBits bits = random_bits(0, RandomUse::recalibration, cluster.hash, number);
      const auto fold = static_cast<std::uint32_t>(
          by_time() ? (cluster.earliest >= first_held_out ? 1 : 0) : bits.high % kMostFolds);
      visit(each, fold, static_cast<std::uint32_t>(bits.low % kLots));
    }
  }
};

struct SplitCounts {
  std::uint64_t clusters[Split::kMostFolds];
  WideCounter judged_size_squares;
};

/// The counters are masses, [total][fold], and then SplitCounts for each slice.
struct SplitPass {
  Split split;
  std::uint32_t totals, slices;

  [[nodiscard]] bool needs_times() const { return split.by_time(); }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_slice_counter() const {
    return std::uint64_t{split.folds()} * totals;
  }
  [[nodiscard]] std::uint64_t counters() const {
    return first_slice_counter() + counters_in<SplitCounts>(slices);
  }

  CALSWEEP_HOST_DEVICE void operator()(const Entries& entries, const ClusterInSlice& cluster,
                                       std::uint64_t* counters) const {
    SplitCounts& sums =
        reinterpret_cast<SplitCounts*>(counters + first_slice_counter())[cluster.slice];
    split.for_each(entries, cluster, [&](std::uint64_t each, std::uint32_t fold, std::uint32_t) {
      add(sums.clusters[fold], 1);
      std::uint64_t size = 0;
      for (std::uint32_t at = cluster.entries.first; at < cluster.entries.end(); ++at) {
        const std::uint64_t mass = each > 0 ? each : entries.mass(at);
        add(counters[std::size_t{entries.total(at)} * split.folds() + fold], mass);
        size += mass;
      }
      if (fold >= split.first_judged()) add(sums.judged_size_squares, Int128{size} * size);
    });
  }
};

/// The versions of a forecast: as it was, and then after each map.
inline constexpr std::uint32_t kVersions = 3;

struct MappedCell {
  Tick ticks[kVersions];
  std::uint8_t bins[4];
};

/// The counters are wide ones, [slice][lot]: the mass; then for each version of the forecasts the
/// squared errors, the log losses, and each bin's residual.
struct HeldOutPass {
  Split split;
  const MappedCell* cells;  ///< [cell][judged fold]
  std::uint32_t bins, slices;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t sums_in_lot() const {
    return 1 + kVersions * (2 + bins);
  }
  [[nodiscard]] bool needs_times() const { return split.by_time(); }
  [[nodiscard]] std::uint64_t counters() const {
    return counters_in<WideCounter>(std::uint64_t{slices} * Split::kLots * sums_in_lot());
  }

  CALSWEEP_HOST_DEVICE void operator()(const Entries& entries, const ClusterInSlice& cluster,
                                       std::uint64_t* counters) const {
    split.for_each(
        entries, cluster, [&](std::uint64_t each, std::uint32_t fold, std::uint32_t lot) {
          if (fold < split.first_judged()) return;
          const IndexRange own = cluster.entries;
          WideCounter* sums = reinterpret_cast<WideCounter*>(counters) +
                              (std::size_t{cluster.slice} * Split::kLots + lot) * sums_in_lot();
          for (std::uint32_t at = own.first; at < own.end(); ++at) {
            const Int128 mass = each > 0 ? each : entries.mass(at);
            add(sums[0], mass);
            for (std::uint32_t version = 0; version < kVersions; ++version) {
              const MappedCell& cell =
                  cells[entries.total(at) / 2 * split.judged() + fold - split.first_judged()];
              const bool happened = entries.total(at) % 2 != 0;
              const std::int64_t residual =
                  std::int64_t{happened ? kTicksInOne : 0} - cell.ticks[version];
              WideCounter* of_version = sums + 1 + version * (2 + bins);
              add(of_version[0], mass * (residual * residual));
              add(of_version[1], mass * fixed_point(log_loss(cell.ticks[version], happened)));
              add(of_version[2 + cell.bins[version]], mass * residual);
            }
          }
        });
  }
};

}  // namespace calsweep::kernels
