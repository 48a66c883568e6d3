// A pass says what to sum over a table whose items are in order of cluster. The devices decide how.
//
// Each item is *listed* under some *parts*, such as the slices that a row is in. A cluster's
// listings in one part are a *group*. The pass adds up each group's Sums, and turns them into
// totals:
//
//   struct Example {
//     using Table = ClusterTable;  // Or any with size, cluster(at), hashes and piece.
//     struct Sums;                 // Zeros at first. `+=` takes terms and Sums, in any order.
//     std::uint32_t parts;
//     Item item(const Table&, std::uint32_t at) const;  // What listings share, and `listings`.
//     // Calls `take(part, terms)` at most once. An item's listings are in different parts.
//     void list(const Table&, const Item&, std::uint32_t listing, const Take& take) const;
//     void finish(const Table&, const Sums&, Group, Totals) const;
//   };
//
// A pass whose totals are plain sums over its listings has no Sums: `finish` takes the terms.
#pragma once

#include <cstdint>

#include "kernels/clusters/cluster_table.hpp"
#include "kernels/clusters/totals.hpp"

namespace calsweep::kernels {

struct Group {
  std::uint32_t cluster, part;
  std::uint32_t number = 0;  ///< Among the table's groups, on a grid.
};

template <class Pass>
concept HasSums = requires {
  typename Pass::Sums;
};

struct NoSums {
  struct Sums {};
};
template <class Pass>
using SumsOf = typename std::conditional_t<HasSums<Pass>, Pass, NoSums>::Sums;

/// On a grid, a pass with `kInOrder` has its groups numbered by cluster and then by part. It must
/// take every listing.
template <class Pass>
concept InOrder = Pass::kInOrder;

/// A pass with `kHasManyTotals` adds to a thousand counters for each part. A block of a grid then
/// takes more groups, so that writing its totals out costs each of them less.
template <class Pass>
concept HasManyTotals = Pass::kHasManyTotals;

/// A pass may have `stand_alone(table)`. Where that holds, each listing is a group of its own.
template <class Pass>
CALSWEEP_HOST_DEVICE bool listings_stand_alone(const Pass& pass,
                                               const typename Pass::Table& table) {
  if constexpr (requires { pass.stand_alone(table); }) return pass.stand_alone(table);
  return false;
}

/// The base of a pass whose parts are the batch's slices, and whose items are the rows.
struct RowsBySlice {
  using Table = ClusterTable;
  std::uint32_t parts;

  CALSWEEP_HOST_DEVICE static bool stand_alone(const Table& table) { return table.independent; }
};

/// A row as an item that is listed once in each of its slices.
struct RowInSlices {
  std::uint32_t row, first_member, listings;

  CALSWEEP_HOST_DEVICE RowInSlices(const ClusterTable& table, std::uint32_t at)
      : row(at), first_member(table.slices_of(at).first), listings(table.slices_of(at).size) {}
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t slice(const ClusterTable& table,
                                                         std::uint32_t listing) const {
    return table.slices.members[first_member + listing];
  }
};

}  // namespace calsweep::kernels
