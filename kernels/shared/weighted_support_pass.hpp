// A SupportPass for weighted rows. It counts the rows as that does, and their masses too.
#pragma once

#include "kernels/shared/support_pass.hpp"

namespace calsweep::kernels {

struct TotalMasses {
  WideCounter squares;  ///< Of its entries' masses.
  std::uint64_t second_half;
};

/// Its counters follow those of `rows`: a ClusterCounts for each slice, in which sizes are masses
/// and z's terms have the same unit; TotalMasses; and the products of masses for each CellPair, and
/// for each rule of each Overlap.
struct WeightedSupportPass {
  SupportPass rows;

  static bool needs_times() { return false; }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_total_counter() const {
    return rows.counters() + counters_in<ClusterCounts>(rows.slices);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_pair_counter() const {
    return first_total_counter() + counters_in<TotalMasses>(rows.totals);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_overlap_counter() const {
    return first_pair_counter() + counters_in<WideCounter>(rows.cell_pairs);
  }
  [[nodiscard]] std::uint64_t counters() const {
    return first_overlap_counter() +
           counters_in<WideCounter>(std::uint64_t{rows.ranges} * kRulesInGroup);
  }

  CALSWEEP_HOST_DEVICE void operator()(const Entries& entries, const ClusterInSlice& cluster,
                                       std::uint64_t* counters) const {
    rows.residuals.count_weighted(entries, cluster, rows.residual_counts(cluster, counters));
    rows.count_rows(entries, cluster, counters);
    add_sizes(entries, cluster, counters);
    const SupportSlice place = rows.slice_places[cluster.slice];
    if (place.pairs_cells_of(cluster.entries)) {
      return add_pairs(
          entries, cluster.entries, place.paired_cells,
          reinterpret_cast<WideCounter*>(counters + first_pair_counter()) + place.first_pair);
    }
    for (std::uint32_t group = place.groups.first; group < place.groups.end(); ++group) {
      add_overlaps(entries, cluster.entries, rows.group_origins[group],
                   reinterpret_cast<WideCounter*>(counters + first_overlap_counter()));
    }
  }

 private:
  CALSWEEP_HOST_DEVICE void add_sizes(const Entries& entries, const ClusterInSlice& cluster,
                                      std::uint64_t* counters) const {
    auto* of_totals = reinterpret_cast<TotalMasses*>(counters + first_total_counter());
    std::uint64_t size = 0;
    Int128 z_term = 0, z_root = 0;
    for (std::uint32_t at = cluster.entries.first; at < cluster.entries.end(); ++at) {
      const std::uint32_t total = entries.total(at);
      const std::uint64_t mass = entries.mass(at);
      add(of_totals[total].squares, Int128{mass} * mass);
      add(of_totals[total].second_half, rows.half_of(cluster) * mass);
      size += mass;
      z_term += Int128{mass} * rows.z_terms[total].term;
      z_root += Int128{mass} * rows.z_terms[total].root;
    }
    reinterpret_cast<ClusterCounts*>(counters + rows.counters())[cluster.slice].add_cluster(
        size, 0, static_cast<std::int64_t>(z_term >> ZTerms::kBits),
        static_cast<std::int64_t>(z_root >> ZTerms::kBits));
  }

  CALSWEEP_HOST_DEVICE static void add_pairs(const Entries& entries, IndexRange own,
                                             IndexRange cells, WideCounter* table) {
    for (std::uint32_t first = own.first; first + 1 < own.end(); ++first) {
      WideCounter* row = table + (entries.total(first) / 2 - cells.first) * cells.size;
      const Int128 mass = entries.mass(first);
      for (std::uint32_t second = first + 1; second < own.end(); ++second) {
        add(row[entries.total(second) / 2 - cells.first], mass * entries.mass(second));
      }
    }
  }

  CALSWEEP_HOST_DEVICE void add_overlaps(const Entries& entries, IndexRange own,
                                         std::int64_t origin, WideCounter* overlaps) const {
    std::uint64_t earlier[kRulesInGroup] = {};  // The cluster's mass so far in the bin.
    for (std::uint32_t at = own.first + 1; at < own.end(); ++at) {
      const std::size_t range = rows.range_of_cell[origin + entries.total(at) / 2];
      const RangeBins& old_bins =
          rows.range_bins[rows.range_of_cell[origin + entries.total(at - 1) / 2]];
      CALSWEEP_UNROLL
      for (std::size_t rule = 0; rule < kRulesInGroup; ++rule) {
        const bool same = old_bins.bin[rule] == rows.range_bins[range].bin[rule];
        earlier[rule] = same ? earlier[rule] + entries.mass(at - 1) : 0;
        if (same)
          add(overlaps[range * kRulesInGroup + rule], Int128{earlier[rule]} * entries.mass(at));
      }
    }
  }
};

}  // namespace calsweep::kernels
