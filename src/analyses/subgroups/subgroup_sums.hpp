// Sums for every subgroup: each value of a searched column, and each pair of values from two.
#pragma once

#include <cmath>

#include "analyses/time/over_time.hpp"

namespace calsweep::analyses {

/// One column, or two. Its subgroups' numbers follow one another.
struct SearchedColumns {
  std::uint32_t first_subgroup;
  std::uint32_t first_shift, second_shift;  ///< Of their values in a row's marks.
  std::uint32_t second_values;              ///< 0 for one column.
};

/// Sums over some rows. Masses are raised so that the archive's is about 2^61.
struct SubgroupRows {
  enum Mass : std::uint8_t { kMass, kEvents, kResidual, kSpread };
  enum Count : std::uint8_t { kRows, kVariance, kClusters };

  /// Alone; times y; times y - p, with a sign; and times s, the root of p (1 - p).
  kernels::Counts masses;
  /// The variance is that of the residual, were rows independent, in the pass's `per_square`.
  kernels::Counts counts;

  CALSWEEP_HOST_DEVICE void operator+=(const SubgroupRows& more) {
    masses += more.masses;
    counts += more.counts;
  }
};

struct SubgroupTotals {
  enum Product : std::uint8_t { kResiduals, kSpreads, kResidualAndMass, kMasses };
  static constexpr double kPerMass = 0x1p-62;

  SubgroupRows rows;
  kernels::Exact<kernels::Quad> products;  ///< Of a cluster's masses, each times kPerMass.
};

/// Its parts are the subgroups. It takes all rows, which the batch's first slice must have.
struct SumSubgroups : kernels::RowsBySlice {
  struct Sums : SubgroupRows {
    Moment moment;

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      SubgroupRows::operator+=(more);
      moment += more.moment;
    }
  };
  struct Item {
    Sums sums;
    std::uint64_t marks;
    std::uint32_t listings;
  };

  const SearchedColumns* searched;
  std::uint32_t searched_count, value_bits;
  double heaviness;  ///< The power of two that raises the masses.
  double per_square;
  kernels::TotalsList<SubgroupTotals> of_subgroups;
  FiguresOverTime over_time;  ///< The residual, not yet centred, and the mass.

  [[nodiscard]] CALSWEEP_HOST_DEVICE Item item(const Table& table, std::uint32_t row) const {
    const auto whole = [](double value) {
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
    };
    const ForecastKey key = table.columns.keys[row];
    const double mass = kernels::as_double(table.mass_in(0, row)) * heaviness;
    const double p = static_cast<std::int32_t>(tick_of(key)) / 1e9;
    const double spread = mass * sqrt(p * (1 - p));
    return {{{kernels::Counts::of(whole(mass), whole(mass) * (key & 1U),
                                  whole(mass * ((key & 1U) - p)), whole(spread)),
              kernels::Counts::of(1, whole(spread * spread * per_square + 0.5), 0, 0)},
             Moment::of(table, row)},
            table.columns.marks[row],
            searched_count};
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table&, const Item& own, std::uint32_t listing,
                                 const Take& take) const {
    const SearchedColumns columns = searched[listing];
    const auto value_at = [&](std::uint32_t shift) {
      return static_cast<std::uint32_t>(own.marks >> shift) & ((1U << value_bits) - 1);
    };
    take(columns.first_subgroup + value_at(columns.first_shift) * columns.second_values +
             value_at(columns.second_shift),
         own.sums);
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    using kernels::as_double, kernels::Quad;
    const double mass = as_double(sums.masses[Sums::kMass]);
    const double residual = as_double(sums.masses[Sums::kResidual]);
    const double spread = as_double(sums.masses[Sums::kSpread]);
    SubgroupTotals& own = totals[of_subgroups][group.part];
    totals.add(own.rows.masses, sums.masses);
    totals.add(own.rows.counts, sums.counts + kernels::Counts::of(0, 0, 1, 0));
    totals.add(own.products, Quad::of(residual, spread, residual, mass) *
                                 Quad::of(residual, spread, mass, mass) *
                                 kernels::square(SubgroupTotals::kPerMass));
    if (!over_time.is_on()) return;
    totals.add(over_time.at(totals, group.part, over_time.cell_of(sums.moment)),
               Quad::of(residual, mass, 0, spread * spread * SubgroupTotals::kPerMass) *
                   SubgroupTotals::kPerMass);
  }
};

}  // namespace calsweep::analyses
