// The passes that count how a slice's rows fall into clusters, and how they move together there.
#pragma once

#include "engine/clusters/entry_table.hpp"

namespace calsweep::engine {

/// A total's rows that are their cluster's only one in the slice.
struct OnlyRows {
  /// With weights: the sum of their squared masses, each of 128 bits, in quarters that carry
  /// nothing.
  kernels::Counts square_quarters;
  std::uint64_t rows;

  [[nodiscard]] UInt128 mass_squares() const {
    UInt128 sum = 0;
    for (int at = 0; at < 4; ++at) sum += UInt128{square_quarters[at]} << (32 * at);
    return sum;
  }
};

struct CountOnlyRows {
  using Table = EntryTable;
  std::uint32_t parts;  ///< The totals.
  kernels::TotalsList<OnlyRows> of_totals;

  CALSWEEP_HOST_DEVICE static ListedEntry item(const Table& table, std::uint32_t at) {
    return {at, table.is_only_row(at) ? 1U : 0U};
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE static void list(const Table& table, ListedEntry entry, std::uint32_t,
                                        const Take& take) {
    take(table.total(entry.at), table.mass(entry.at));
  }
  CALSWEEP_HOST_DEVICE void finish(const Table& table, std::uint64_t mass, kernels::Group group,
                                   kernels::Totals totals) const {
    OnlyRows& own = totals[of_totals][group.part];
    totals.add(own.rows, 1);
    if (table.masses == nullptr) return;
    const auto low = mass * mass;
    const auto high = static_cast<std::uint64_t>(UInt128{mass} * mass >> 64);
    totals.add(own.square_quarters,
               kernels::Counts::of(low, low >> 32, high, high >> 32) & 0xFFFF'FFFF);
  }
};

/// Some rows: their number n, and the sums U of their centred residuals and Q of the squares.
/// Weights are no part of it. A slice's residuals are scaled so that their squares add up to at
/// most 1.
struct RowResiduals {
  kernels::Quad sums;  ///< n, U, Q

  CALSWEEP_HOST_DEVICE void operator+=(const RowResiduals& more) { sums += more.sums; }
  CALSWEEP_HOST_DEVICE RowResiduals operator*(double times) const { return {sums * times}; }

  /// Rho is the sum of the first, (U^2 - Q) / (n - 1), over that of the second, Q. One row has
  /// neither.
  [[nodiscard]] CALSWEEP_HOST_DEVICE kernels::Quad correlation_terms() const {
    const double others = sums[0] - 1, counted = others < 1 ? others : 1;  // 0 or 1, unbranched.
    const double square = sums[1] * sums[1];
    return kernels::Quad::of(counted * (square - sums[2]) / (sums[0] - counted), counted * sums[2],
                             0, 0);
  }
  static double correlation(const kernels::Exact<kernels::Quad>& terms) {
    return terms[1] > 0 ? std::clamp(terms[0] / terms[1], 0.0, 1.0) : 1;
  }
};

/// Rho inside ranges of cells, such as bins. Its parts are those ranges.
struct CorrelationInRanges : PassOverEntries<CorrelationInRanges> {
  using Sums = RowResiduals;
  static constexpr bool kHasShortParts = true;

  const std::uint32_t *range_of_cell, *slice_of_range;
  const RowResiduals* of_totals;
  kernels::TotalsList<kernels::Exact<kernels::Quad>> of_slices;

  CALSWEEP_HOST_DEVICE static bool skips(const Table& table, std::uint32_t at) {
    return table.is_only_row(at);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t part_of(const Table& table, std::uint32_t at,
                                                           std::uint32_t /*slice*/) const {
    return range_of_cell[table.total(at) / 2];
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void add_entry(const Table& table, std::uint32_t at, std::uint32_t /*slice*/,
                                      const Take& take) const {
    take(of_totals[table.total(at)] * table.rows[at]);
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    totals.add(totals[of_slices][slice_of_range[group.part]], sums.correlation_terms());
  }
};

/// What a total's row adds to Spiegelhalter's sum, (y - p)(1 - 2p), and its standard deviation
/// under calibration with the sign of 1 - 2p.
struct ZTerms {
  static constexpr int kBits = 30;
  std::int32_t term, root;
};

/// Sums over a slice's clusters, but for its lone rows.
struct ClusterSizes {
  /// Of their masses, z terms and z roots, each times the slice's `per_mass`, and of their rows.
  kernels::Exact<kernels::Quad> squares;
  kernels::Exact<kernels::Quad> correlation_terms;
  std::uint64_t clusters, with_both_outcomes;
};

struct SumClusterSizes : PassOverEntries<SumClusterSizes> {
  struct Sums {
    RowResiduals residuals;
    Int128 z_term, z_root;
    std::uint64_t mass, outcomes;  ///< The latter has a bit for each that was seen.

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      residuals += more.residuals;
      z_term += more.z_term;
      z_root += more.z_root;
      mass += more.mass;
      outcomes |= more.outcomes;
    }
  };
  /// Powers of two that bring the slice's mass and its rows below 1. A z sum drops so many bits, to
  /// fit in 63.
  struct Slice {
    double per_mass, per_row, per_z;
    int z_shift;
  };

  const Slice* slices;
  const RowResiduals* residuals;
  const ZTerms* z_terms;
  kernels::TotalsList<ClusterSizes> of_slices;

  CALSWEEP_HOST_DEVICE static bool skips(const Table& table, std::uint32_t at) {
    return table.is_lone_row(at);
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void add_entry(const Table& table, std::uint32_t at, std::uint32_t /*slice*/,
                                      const Take& take) const {
    const std::uint32_t total = table.total(at);
    const auto mass = static_cast<std::int64_t>(table.mass(at));
    take(Sums{residuals[total] * table.rows[at], Int128{mass} * z_terms[total].term,
              Int128{mass} * z_terms[total].root, table.mass(at), 1U + total % 2});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    const Slice slice = slices[group.part];
    const auto z_sum = [&](Int128 sum) {
      return static_cast<double>(static_cast<std::int64_t>(sum >> slice.z_shift));
    };
    ClusterSizes& own = totals[of_slices][group.part];
    totals.add(own.squares,
               kernels::square(
                   kernels::Quad::of(kernels::as_double(sums.mass), z_sum(sums.z_term),
                                     z_sum(sums.z_root), sums.residuals.sums[0]) *
                   kernels::Quad::of(slice.per_mass, slice.per_z, slice.per_z, slice.per_row)));
    totals.add(own.correlation_terms, sums.residuals.correlation_terms());
    totals.add(own.clusters, 1);
    totals.add(own.with_both_outcomes, sums.outcomes == 3 ? 1 : 0);
  }
};

}  // namespace calsweep::engine
