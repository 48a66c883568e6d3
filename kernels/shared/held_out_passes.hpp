// Recalibration's two passes over the entries: one before its maps are fitted, and one after.
#pragma once

#include "core/fixed_point.hpp"
#include "core/portable_math.hpp"
#include "kernels/shared/entries.hpp"
#include "kernels/shared/random.hpp"

namespace calsweep::kernels {

/// Which clusters the maps are fitted on, and which judge them.
struct Split {
  /// The held-out clusters are dealt by lot into this many groups.
  static constexpr std::uint32_t kLots = 256;

  std::uint64_t seed = 0;
  Time first_held_out = kNoTime;  ///< Without one the seed decides. With one, no time is early.
  /// If so, each row is a cluster, and equal rows are stored as one.
  bool independent_rows = false;

  /// Calls `visit(entries, rows, held_out, lot)` for each true cluster. It has `rows` rows of each
  /// of its entries, or if that is 0, all of them.
  template <class Visit>
  CALSWEEP_HOST_DEVICE void for_each(const Entries& entries, const ClusterInSlice& cluster,
                                     const Visit& visit) const {
    const auto draw = [&](IndexRange own, std::uint32_t rows, std::uint32_t number) {
      const RandomBits bits = random_bits(seed, RandomUse::recalibration, cluster.hash, number);
      const bool held_out =
          first_held_out != kNoTime ? cluster.earliest >= first_held_out : (bits.high & 1) != 0;
      visit(own, rows, held_out, static_cast<std::uint32_t>(bits.low % kLots));
    };
    // Equal rows have one entry.
    const std::uint32_t clusters = independent_rows ? entries.rows[cluster.entries.first] : 1;
    for (std::uint32_t number = 0; number < clusters; ++number) {
      draw(cluster.entries, independent_rows ? 1 : 0, number);
    }
  }
};

struct SplitCounts {
  std::uint64_t clusters[2];  ///< Fitted on, and held out.
  WideCounter held_out_size_squares;
};

/// The counters are each total's rows, [total][held out], and then SplitCounts for each slice.
struct SplitPass {
  Split split;
  std::uint32_t totals, slices;

  [[nodiscard]] bool needs_times() const { return split.first_held_out != kNoTime; }
  [[nodiscard]] std::uint64_t counters() const {
    return 2 * std::uint64_t{totals} + counters_in<SplitCounts>(slices);
  }

  CALSWEEP_HOST_DEVICE void operator()(const Entries& entries, const ClusterInSlice& cluster,
                                       std::uint64_t* counters) const {
    SplitCounts& sums =
        reinterpret_cast<SplitCounts*>(counters + 2 * std::size_t{totals})[cluster.slice];
    split.for_each(entries, cluster,
                   [&](IndexRange own, std::uint32_t each, bool held_out, std::uint32_t) {
                     add(sums.clusters[held_out ? 1 : 0], 1);
                     std::uint64_t size = 0;
                     for (std::uint32_t at = own.first; at < own.end(); ++at) {
                       const std::uint32_t rows = each > 0 ? each : entries.rows[at];
                       add(counters[2 * entries.total(at) + (held_out ? 1 : 0)], rows);
                       size += rows;
                     }
                     if (held_out) add(sums.held_out_size_squares, Int128{size} * size);
                   });
  }
};

/// The versions of a forecast: as it was, and then after each map.
inline constexpr std::uint32_t kVersions = 3;

struct MappedCell {
  Tick ticks[kVersions];
  std::uint8_t bins[4];
};

/// The counters are wide ones, [slice][lot]: the rows; then for each version of the forecasts the
/// squared errors, the log losses, and each bin's residual.
struct HeldOutPass {
  Split split;
  const MappedCell* cells;
  std::uint32_t bins, slices;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t sums_in_lot() const {
    return 1 + kVersions * (2 + bins);
  }
  [[nodiscard]] bool needs_times() const { return split.first_held_out != kNoTime; }
  [[nodiscard]] std::uint64_t counters() const {
    return counters_in<WideCounter>(std::uint64_t{slices} * Split::kLots * sums_in_lot());
  }

  CALSWEEP_HOST_DEVICE void operator()(const Entries& entries, const ClusterInSlice& cluster,
                                       std::uint64_t* counters) const {
    split.for_each(
        entries, cluster,
        [&](IndexRange own, std::uint32_t each, bool held_out, std::uint32_t lot) {
          if (!held_out) return;
          WideCounter* sums = reinterpret_cast<WideCounter*>(counters) +
                              (std::size_t{cluster.slice} * Split::kLots + lot) * sums_in_lot();
          for (std::uint32_t at = own.first; at < own.end(); ++at) {
            const Int128 rows = each > 0 ? each : entries.rows[at];
            add(sums[0], rows);
            for (std::uint32_t version = 0; version < kVersions; ++version) {
              const MappedCell& cell = cells[entries.total(at) / 2];
              const bool happened = entries.total(at) % 2 != 0;
              const std::int64_t residual =
                  std::int64_t{happened ? kTicksInOne : 0} - cell.ticks[version];
              WideCounter* of_version = sums + 1 + version * (2 + bins);
              add(of_version[0], rows * (residual * residual));
              add(of_version[1], rows * fixed_point(log_loss(cell.ticks[version], happened)));
              add(of_version[2 + cell.bins[version]], rows * residual);
            }
          }
        });
  }
};

}  // namespace calsweep::kernels
