// Sums for every subgroup: each value of a searched column, and each pair of values from two.
#pragma once

#include "analyses/gaps/gap_sums.hpp"

namespace calsweep::analyses {

/// One column, or two. Its subgroups' numbers follow one another.
struct SearchedColumns {
  std::uint32_t first_subgroup;
  std::uint32_t first_shift, second_shift;  ///< Of their values in a row's marks.
  std::uint32_t second_values;              ///< 0 for one column.
};

/// Its parts are the subgroups, and its mark the outcome. It takes all rows, which the batch's
/// first slice must have.
struct SumSubgroups : PassOverGaps {
  struct Item {
    Sums sums;
    std::uint64_t marks;
    std::uint32_t listings;
  };

  const SearchedColumns* searched;
  std::uint32_t searched_count, value_bits;
  GapUnits units;

  [[nodiscard]] CALSWEEP_HOST_DEVICE Item item(const Table& table, std::uint32_t row) const {
    const ForecastKey key = table.columns.keys[row];
    return {{GapRows::of(key, key & 1U, table.mass_in(0, row), units), Moment::of(table, row)},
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
};

}  // namespace calsweep::analyses
