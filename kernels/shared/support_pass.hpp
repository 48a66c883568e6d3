// Counts how a slice's rows fall into clusters: in the whole slice, and in each bin of every rule.
#pragma once

#include "kernels/shared/residual_sums.hpp"

namespace calsweep::kernels {

/// Rules are taken in groups, whose own cuts make fewer and wider ranges than all rules' do.
inline constexpr std::uint32_t kRulesInGroup = 16;

/// For each rule of a group, the number of the bin that a range is in.
struct alignas(64) RangeBins {
  std::uint32_t bin[kRulesInGroup];
};

/// For each rule, how a range's entries meet earlier entries of their cluster in their bin.
struct Overlap {
  std::uint64_t pairs[kRulesInGroup];    ///< Pairs of rows.
  std::uint64_t repeats[kRulesInGroup];  ///< Entries that are not their cluster's first.
};

/// The same for two cells, under any rule that puts them in one bin.
struct CellPair {
  std::uint64_t pairs;
  std::uint64_t repeats;  ///< Entries of the second that follow one of the first.
};

struct TotalCounts {
  std::uint64_t lone_rows;  ///< Rows that are their cluster's only one. ClusterCounts lacks them.
  std::uint64_t entries;    ///< These two lack them too.
  std::uint64_t size_squares;
  std::uint64_t second_half;  ///< The rows in a seeded half of the clusters.
};

/// Sums over a slice's clusters.
struct ClusterCounts {
  std::uint64_t clusters;
  std::uint64_t with_both_outcomes;
  WideCounter size_squares;
  WideCounter z_term_squares;
  WideCounter z_root_squares;

  CALSWEEP_HOST_DEVICE void add_cluster(std::uint64_t size, std::uint64_t events,
                                        std::int64_t z_term, std::int64_t z_root) {
    add(clusters, 1);
    add(size_squares, Int128{size} * size);
    add(with_both_outcomes, events > 0 && events < size ? 1 : 0);
    add(z_term_squares, Int128{z_term} * z_term);
    add(z_root_squares, Int128{z_root} * z_root);
  }
};

/// What a total's row adds to Spiegelhalter's sum, (y - p)(1 - 2p), and its standard deviation
/// under calibration with the sign of 1 - 2p. Neither passes 1, so 2^32 rows add up in 63 bits.
struct ZTerms {
  static constexpr int kBits = 30;
  static constexpr double kOne = 1 << kBits;
  std::int32_t term;
  std::int32_t root;
};

/// Where a slice's counters are.
struct SupportSlice {
  IndexRange groups;
  /// A slice with few cells and many rows has a table of CellPair, [first][second], in which a
  /// small cluster is counted faster than rule by rule. Otherwise `paired_cells` has no size.
  IndexRange paired_cells;
  std::uint64_t first_pair;

  [[nodiscard]] CALSWEEP_HOST_DEVICE bool pairs_cells_of(IndexRange entries) const {
    constexpr std::uint32_t kPairsInOverlap = 6;
    return paired_cells.size > 0 && entries.size <= 2 * kPairsInOverlap * groups.size;
  }
};

struct SupportPass {
  const SupportSlice* slice_places;
  const std::int64_t* group_origins;  ///< A group's ranges are `range_of_cell[origin + cell]`.
  const std::uint32_t* range_of_cell;
  const RangeBins* range_bins;
  const ZTerms* z_terms;
  ResidualLists residuals;
  std::uint32_t ranges, totals, slices;
  std::uint64_t cell_pairs, half_seed;

  static bool needs_times() { return false; }

  /// The counters are an Overlap for each range, the tables of CellPair, TotalCounts, and
  /// ClusterCounts and ResidualCounts for each slice.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_pair_counter() const {
    return counters_in<Overlap>(ranges);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_total_counter() const {
    return first_pair_counter() + counters_in<CellPair>(cell_pairs);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_slice_counter() const {
    return first_total_counter() + counters_in<TotalCounts>(totals);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t first_residual_counter() const {
    return first_slice_counter() + counters_in<ClusterCounts>(slices);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t counters() const {
    return first_residual_counter() + counters_in<ResidualCounts>(slices);
  }

  CALSWEEP_HOST_DEVICE void operator()(const Entries& entries, const ClusterInSlice& cluster,
                                       std::uint64_t* counters) const {
    const IndexRange own = cluster.entries;
    if (own.size == 1 && entries.rows[own.first] == 1) {
      TotalCounts& counts = reinterpret_cast<TotalCounts*>(
          counters + first_total_counter())[entries.total(own.first)];
      add(counts.lone_rows, 1);
      return add(counts.second_half, half_of(cluster));
    }
    residuals.count(entries, cluster, residual_counts(cluster, counters));
    count_rows(entries, cluster, counters);
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t half_of(const ClusterInSlice& cluster) const {
    return (cluster.hash ^ half_seed) * 0x9E37'79B9'7F4A'7C15 >> 63;
  }
  CALSWEEP_HOST_DEVICE ResidualCounts& residual_counts(const ClusterInSlice& cluster,
                                                       std::uint64_t* counters) const {
    return reinterpret_cast<ResidualCounts*>(counters + first_residual_counter())[cluster.slice];
  }

  CALSWEEP_HOST_DEVICE void count_rows(const Entries& entries, const ClusterInSlice& cluster,
                                       std::uint64_t* counters) const {
    const IndexRange own = cluster.entries;
    auto* of_totals = reinterpret_cast<TotalCounts*>(counters + first_total_counter());
    const std::uint64_t half = half_of(cluster);
    std::uint64_t size = 0, events = 0;
    std::int64_t z_term = 0, z_root = 0;
    for (std::uint32_t at = own.first; at < own.end(); ++at) {
      const std::uint32_t total = entries.total(at);
      const std::uint64_t rows = entries.rows[at];
      add(of_totals[total].entries, 1);
      add(of_totals[total].size_squares, rows * rows);
      add(of_totals[total].second_half, half * rows);
      size += rows;
      events += rows * (total & 1U);
      z_term += static_cast<std::int64_t>(rows) * z_terms[total].term;
      z_root += static_cast<std::int64_t>(rows) * z_terms[total].root;
    }
    reinterpret_cast<ClusterCounts*>(counters + first_slice_counter())[cluster.slice].add_cluster(
        size, events, z_term, z_root);

    const SupportSlice place = slice_places[cluster.slice];
    if (place.pairs_cells_of(own)) {
      return add_pairs(
          entries, own, place.paired_cells,
          reinterpret_cast<CellPair*>(counters + first_pair_counter()) + place.first_pair);
    }
    for (std::uint32_t group = place.groups.first; own.size > 1 && group < place.groups.end();
         ++group) {
      add_overlaps(entries, own, group_origins[group], reinterpret_cast<Overlap*>(counters));
    }
  }

 private:
  CALSWEEP_HOST_DEVICE static void add_pairs(const Entries& entries, IndexRange own,
                                             IndexRange cells, CellPair* table) {
    for (std::uint32_t first = own.first; first + 1 < own.end(); ++first) {
      CellPair* row = table + (entries.total(first) / 2 - cells.first) * cells.size;
      const std::uint64_t rows = entries.rows[first];
      add(row[entries.total(first + 1) / 2 - cells.first].repeats, 1);
      for (std::uint32_t second = first + 1; second < own.end(); ++second) {
        add(row[entries.total(second) / 2 - cells.first].pairs, rows * entries.rows[second]);
      }
    }
  }

  CALSWEEP_HOST_DEVICE void add_overlaps(const Entries& entries, IndexRange own,
                                         std::int64_t origin, Overlap* overlaps) const {
    std::uint32_t earlier[kRulesInGroup] = {};  // The cluster's rows so far in the bin.
    std::uint32_t last_range = range_of_cell[origin + entries.total(own.first) / 2];
    for (std::uint32_t at = own.first + 1; at < own.end(); ++at) {
      const std::uint32_t range = range_of_cell[origin + entries.total(at) / 2];
      const RangeBins& old_bins = range_bins[last_range];
      const RangeBins& new_bins = range_bins[range];
      const std::uint32_t old_rows = entries.rows[at - 1];
      const std::uint32_t rows = entries.rows[at];
      Overlap& overlap = overlaps[range];
      CALSWEEP_LANES
      for (std::size_t rule = 0; rule < kRulesInGroup; ++rule) {
        const std::uint32_t same = old_bins.bin[rule] == new_bins.bin[rule] ? ~0U : 0U;
        earlier[rule] = (earlier[rule] + old_rows) & same;
        add(overlap.pairs[rule], std::uint64_t{earlier[rule]} * rows);
        add(overlap.repeats[rule], same & 1U);
      }
      last_range = range;
    }
  }
};

}  // namespace calsweep::kernels
