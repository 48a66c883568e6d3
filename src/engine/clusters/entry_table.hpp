// The entries of a cluster table, for passes that need no more of a row than its total.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "kernels/clusters/task.hpp"
#include "kernels/shared/entries.hpp"

namespace calsweep::engine {

/// A cluster's resolved rows in any slice, and their first deadline, or else time.
struct ClusterTime {
  std::uint64_t rows, earliness;

  CALSWEEP_HOST_DEVICE void operator+=(const ClusterTime& more) {
    *this = {rows + more.rows, more.earliness > earliness ? more.earliness : earliness};
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE Time earliest() const {
    return static_cast<Time>(kernels::earliness(earliness));
  }
};

/// Its clusters are whole: one that comes in pieces has all its entries with the last.
struct EntryTable : kernels::Entries {
  static constexpr kernels::Piece piece = kernels::Piece::whole;

  std::uint32_t slices = 0;
  const std::uint32_t* slice_of_cell = nullptr;
  kernels::Runs groups;  ///< A cluster's entries in one slice.
  /// On a CPU thread: the groups that are not one lone row, which is all that most passes visit.
  const std::uint32_t* busy_groups = nullptr;
  std::uint32_t busy_count = 0;
  const ClusterTime* times = nullptr;  ///< By cluster, if they were asked for.

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t slice(std::uint32_t at) const {
    return slice_of_cell[total(at) / 2];
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE kernels::IndexRange group_of(std::uint32_t at) const {
    return groups[groups.run_of[at]];
  }
  /// Whether it is its cluster's one row in its slice.
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool is_only_row(std::uint32_t at) const {
    return (rows[at] | group_of(at).size) == 1;
  }
  /// The same with no weight. All such rows of a total add the same to any sum, so passes leave
  /// them to be counted.
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool is_lone_row(std::uint32_t at) const {
    return masses == nullptr && is_only_row(at);
  }
};

/// An entry as the item of a pass.
struct ListedEntry {
  std::uint32_t at, listings;
};

/// Runs a PassOverEntries on one CPU thread. Its parts rise, so it needs only one Sums at a time.
template <class Pass>
class EntryWalker {
 public:
  explicit EntryWalker(kernels::OneThread& /*device*/) {}

  void run(const Pass& pass, const EntryTable& table, kernels::Totals totals) {
    kernels::in_vectors([&] {
      if constexpr (requires { Pass::kHasShortParts; }) {
        walk_without_branches(pass, table, totals);
      } else {
        walk(pass, table, totals);
      }
    });
  }

 private:
  /// Where parts end after one or two entries, no processor guesses those ends. So the sums are
  /// first listed, a stretch at a time. Such a pass makes nothing of a part with one row.
  static void walk_without_branches(const Pass pass, const EntryTable table,
                                    kernels::Totals totals) {
    constexpr std::uint32_t kStretch = 256;
    typename Pass::Sums listed[kStretch + 1], sums = {};
    kernels::Group groups[kStretch + 1];
    kernels::Group open = {0, UINT32_MAX};
    std::uint32_t rows = 0;  // Of the open part: 0, 1, or more.
    for (std::uint32_t first = 0; first < table.size; first += kStretch) {
      std::uint32_t size = 0;
      for (std::uint32_t at = first; at < std::min(first + kStretch, table.size); ++at) {
        const kernels::Group own = {table.cluster(at), pass.part_of(table, at, 0)};
        const std::uint32_t goes_on = (own.cluster == open.cluster) & (own.part == open.part);
        listed[size] = sums;
        groups[size] = std::exchange(open, own);
        size += (1 - goes_on) & (rows > 1 ? 1 : 0);
        rows = goes_on + std::min(table.rows[at], 2U);
        sums = sums * goes_on;
        pass.add_entry(table, at, 0, [&](const auto& terms) { sums += terms; });
      }
      for (std::uint32_t at = 0; at < size; ++at)
        pass.finish(table, listed[at], groups[at], totals);
    }
    if (rows > 1) pass.finish(table, sums, open, totals);
  }

  static void walk(const Pass pass, const EntryTable table, kernels::Totals totals) {
    for (const std::uint32_t group : std::span(table.busy_groups, table.busy_count)) {
      const kernels::IndexRange own = table.groups[group];
      if (table.masses != nullptr && own.size == 1 && pass.skips(table, own.first)) continue;
      const std::uint32_t slice = table.slice(own.first), cluster = table.cluster(own.first);
      for (std::uint32_t at = own.first; at < own.end();) {
        const std::uint32_t part = pass.part_of(table, at, slice);
        typename Pass::Sums sums = {};
        do {
          pass.add_entry(table, at, slice, [&](const auto& terms) { sums += terms; });
        } while (++at < own.end() && pass.part_of(table, at, slice) == part);
        pass.finish(table, sums, {cluster, part}, totals);
      }
    }
  }
};

/// The base of a pass that lists each entry at most once. `Pass` has Sums and `finish`, and also:
///
///   // Whether to leave out an entry. It must be so for a lone row, and may be for an only one.
///   bool skips(const Table&, std::uint32_t at) const;
///   // Calls `take(terms)` at most once.
///   void add_entry(const Table&, std::uint32_t at, std::uint32_t slice, const Take& take) const;
///
/// Its parts are the slices, unless it has a `part_of` of its own, which must rise with the total.
template <class Pass>
struct PassOverEntries {
  using Table = EntryTable;
  template <class Device>
  using On = std::conditional_t<kernels::IsGrid<Device>, kernels::GridDriver<Device, Pass>,
                                EntryWalker<Pass>>;
  std::uint32_t parts;

  CALSWEEP_HOST_DEVICE static std::uint32_t part_of(const Table&, std::uint32_t /*at*/,
                                                    std::uint32_t slice) {
    return slice;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE ListedEntry item(const Table& table, std::uint32_t at) const {
    return {at, static_cast<const Pass&>(*this).skips(table, at) ? 0U : 1U};
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, ListedEntry entry, std::uint32_t /*listing*/,
                                 const Take& take) const {
    const Pass& pass = static_cast<const Pass&>(*this);
    const std::uint32_t slice = table.slice(entry.at);
    pass.add_entry(table, entry.at, slice,
                   [&](const auto& terms) { take(pass.part_of(table, entry.at, slice), terms); });
  }
};

}  // namespace calsweep::engine
