// Runs a pass on a grid. A thread for each listing finds its part; a sort brings each group's
// listings together; windows of them are summed; and a thread for each group finishes it. So warps
// are full and short for clusters of any size, and a block's groups share a part's totals.
#pragma once

#include <bit>
#include <optional>

#include "kernels/clusters/pass.hpp"
#include "kernels/clusters/runs.hpp"

namespace calsweep::kernels {

/// The listings of a table. Before them come the unfinished groups of an open cluster, each as one.
template <class Pass>
struct Listings {
  static constexpr std::uint64_t kCarried = ~0U;

  Pass pass;
  typename Pass::Table table;
  /// The part, or `pass.parts` if the listing is not taken. In order, its cluster comes first.
  std::uint64_t* keys;
  /// The item and its listing, or kCarried and the number of the group.
  std::uint64_t* places;
  int part_bits;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t part(std::uint32_t at) const {
    return static_cast<std::uint32_t>(keys[at] & ((std::uint64_t{1} << part_bits) - 1));
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool is_carried(std::uint32_t at) const {
    return places[at] >> 32 == kCarried;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t cluster(std::uint32_t at) const {
    return is_carried(at) ? 0 : table.cluster(places[at] >> 32);
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(std::uint32_t at, const Take& take) const {
    pass.list(table, pass.item(table, places[at] >> 32), static_cast<std::uint32_t>(places[at]),
              take);
  }
};

template <class Pass>
struct CountListings {
  Pass pass;
  typename Pass::Table table;
  CALSWEEP_HOST_DEVICE std::uint32_t operator()(std::uint32_t item) const {
    return pass.item(table, item).listings;
  }
};

/// A thread for each listing.
template <class Pass>
struct FindParts {
  Listings<Pass> listings;
  const std::uint64_t* listings_before;
  const std::uint32_t* carried_parts;
  std::uint32_t carried;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    if (at < carried) {
      listings.keys[at] = carried_parts[at];
      listings.places[at] = Listings<Pass>::kCarried << 32 | at;
      return;
    }
    const std::uint32_t own = at - carried;
    const std::uint64_t item = first_not({0, listings.table.size}, [&](std::uint32_t other) {
      return listings_before[other + 1] <= own;
    });
    listings.places[at] = item << 32 | (own - listings_before[item]);
    std::uint64_t key = listings.pass.parts;
    listings.list(at, [&](std::uint32_t part, const auto& /*terms*/) { key = part; });
    if (InOrder<Pass>) key |= std::uint64_t{listings.cluster(at)} << listings.part_bits;
    listings.keys[at] = key;
  }
};

/// A thread for each listing of a pass without Sums.
template <class Pass>
struct FinishListings {
  Listings<Pass> listings;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at, Totals totals) const {
    listings.list(at, [&](std::uint32_t part, const auto& terms) {
      listings.pass.finish(listings.table, terms, {listings.cluster(at), part, at}, totals);
    });
  }
};

template <class Pass>
struct StartsGroup {
  Listings<Pass> listings;

  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t at) const {
    if (listings.keys[at] != listings.keys[at - 1]) return true;
    return listings.part(at) < listings.pass.parts &&
           (listings_stand_alone(listings.pass, listings.table) ||
            listings.cluster(at) != listings.cluster(at - 1));
  }
};

template <class Pass>
struct GroupTerms {
  using Sums = typename Pass::Sums;
  Listings<Pass> listings;
  const Sums* carried;

  CALSWEEP_HOST_DEVICE void add(Sums& sums, std::uint32_t at) const {
    if (listings.is_carried(at)) {
      sums += carried[static_cast<std::uint32_t>(listings.places[at])];
    } else {
      listings.list(at, [&](std::uint32_t /*part*/, const auto& terms) { sums += terms; });
    }
  }
};

/// A thread for each group. With `carried_parts`, it only notes the group's part there.
template <class Pass>
struct FinishGroups {
  Listings<Pass> listings;
  Runs groups;
  const typename Pass::Sums* sums;
  std::uint32_t* carried_parts;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t number, Totals totals) const {
    const std::uint32_t first = groups.firsts[number];
    const Group group = {listings.cluster(first), listings.part(first), number};
    if (carried_parts != nullptr) {
      carried_parts[number] = group.part;
    } else if (group.part < listings.pass.parts) {
      listings.pass.finish(listings.table, sums[number], group, totals);
    }
  }
};

template <class Device, class Pass>
class GridDriver {
 public:
  using Table = typename Pass::Table;

  explicit GridDriver(Device& device) : device_(device) {}

  /// Returns the number of groups that it finished.
  std::uint32_t run(const Pass& pass, const Table& table, Totals totals) {
    ArrayOn<Device, std::uint64_t> counts, keys, places;
    const std::uint64_t* before =
        counts_before(device_, table.size, CountListings<Pass>{pass, table}, counts);
    const std::uint32_t size = open_->groups + whole_count(device_, before, table.size);
    if (size == 0) return 0;
    const Listings<Pass> listings = {pass, table, device_.room(keys, size),
                                     device_.room(places, size),
                                     static_cast<int>(std::bit_width(pass.parts))};
    device_.for_each(size, FindParts<Pass>{listings, before, open_->parts.data(), open_->groups});
    int key_bits = listings.part_bits;
    if constexpr (InOrder<Pass>) key_bits += static_cast<int>(std::bit_width(table.clusters));
    device_.sort_pairs(listings.keys, listings.places, size, key_bits);
    if constexpr (HasSums<Pass>) {
      return sum_groups(listings, size, totals);
    } else {
      add_for_each(device_, size, kInTurn, FinishListings<Pass>{listings}, totals);
      return size;
    }
  }

 private:
  /// A thread finishes so many, so that its block's totals are worth clearing and flushing.
  static constexpr std::uint32_t kInTurn = HasManyTotals<Pass> ? 32 : 8;

  struct Groups {
    std::uint32_t groups = 0;
    ArrayOn<Device, std::uint32_t> parts;
    ArrayOn<Device, SumsOf<Pass>> sums;
  };

  std::uint32_t sum_groups(const Listings<Pass>& listings, std::uint32_t size, Totals totals) {
    RunFinder<Device> finder;
    const Runs groups = finder.find(device_, size, StartsGroup<Pass>{listings});
    Groups summed;
    const auto* sums =
        sum_runs(device_, groups, GroupTerms<Pass>{listings, open_->sums.data()}, summed.sums);
    const bool stays_open =
        listings.table.piece == Piece::open && !listings_stand_alone(listings.pass, listings.table);
    std::uint32_t* parts = stays_open ? device_.room(summed.parts, groups.count) : nullptr;
    add_for_each(device_, groups.count, kInTurn, FinishGroups<Pass>{listings, groups, sums, parts},
                 totals);
    summed.groups = groups.count;
    open_.emplace(stays_open ? std::move(summed) : Groups());
    return stays_open ? 0 : groups.count;
  }

  Device& device_;
  std::optional<Groups> open_{Groups()};  ///< Those of a cluster's earlier pieces.
};

}  // namespace calsweep::kernels
