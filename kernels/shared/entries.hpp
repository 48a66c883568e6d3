// The table of entries: how many rows each cluster has in each total. A cell is a range of a
// slice's probabilities, and has two totals: one of its non-events, and then one of its events.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/shared/counters.hpp"
#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

/// Finds the total of a resolved forecast in a slice. Cells are numbered through the whole batch.
struct CellMap {
  struct Slice {
    std::uint32_t first_step;
    std::uint32_t step_bits;
    std::uint32_t end_total;
  };

  const Slice* slices = nullptr;
  const std::uint32_t* first_cell_of_step = nullptr;  ///< An index over equal steps of the axis.
  const Tick* last_ticks = nullptr;
  const std::uint32_t* slice_of_cell = nullptr;
  std::uint32_t totals = 0;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t total_of(std::uint32_t slice,
                                                            ForecastKey key) const {
    const Tick tick = tick_of(key);
    const std::uint32_t* step =
        first_cell_of_step + slices[slice].first_step + (tick >> slices[slice].step_bits);
    std::uint32_t cell = step[0];
    for (std::uint32_t size = step[1] - cell; size > 2; size -= size / 2) {
      cell += last_ticks[cell + size / 2 - 1] < tick ? size / 2 : 0;
    }
    // Most steps hold at most two cells' ends, and then no branch is guessed wrong.
    cell += last_ticks[cell] < tick ? 1 : 0;
    cell += last_ticks[cell] < tick ? 1 : 0;
    return 2 * cell + (key & 1U);
  }
};

/// A time as a number that is greater the earlier it is, and 0 for none. It is its own inverse.
CALSWEEP_HOST_DEVICE std::uint64_t earliness(std::uint64_t time) {
  return (std::uint64_t{1} << 63) - time;
}

/// A shard's entries, on the device. They rise by cluster and then by total.
struct Entries {
  const std::uint64_t* keys = nullptr;  ///< A cluster's number in the shard, and then a total.
  const std::uint32_t* rows = nullptr;
  std::uint32_t size = 0;
  int total_bits = 0;
  const std::uint64_t* hashes = nullptr;       ///< These two are by cluster.
  const std::uint64_t* earlinesses = nullptr;  ///< Null unless times were asked for.
  std::uint32_t clusters = 0;
  const std::uint64_t* masses = nullptr;  ///< Null without weights. Then [entry][exact, coarse].

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t mass(std::uint32_t at) const {
    return masses != nullptr ? masses[2 * std::size_t{at}] : rows[at];
  }
  /// What the entry adds to its total, if its cluster's weight in the replicate is 1.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t coarse(std::uint32_t at) const {
    return masses != nullptr ? masses[2 * std::size_t{at} + 1] : rows[at];
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t cluster(std::uint32_t at) const {
    return static_cast<std::uint32_t>(keys[at] >> total_bits);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t total(std::uint32_t at) const {
    return static_cast<std::uint32_t>(keys[at]) & ((1U << total_bits) - 1);
  }
};

/// An entry on the host.
struct Entry {
  std::uint64_t cluster;  ///< Its hash.
  std::uint64_t earliness;
  std::uint32_t total;
  std::uint32_t rows;
};

/// Adds `more` to the entries of a shard's earlier pieces, which rise by hash and total.
void merge_entries(std::vector<Entry>& entries, std::vector<Entry> more);
[[noreturn]] void refuse_huge_cluster();

/// One cluster's entries in one slice.
struct ClusterInSlice {
  std::uint64_t hash;
  Time earliest;  ///< The deadline, or else the time, of its resolved forecasts in any slice.
  std::uint32_t slice;
  IndexRange entries;
};

/// Runs a pass, which is `void(const Entries&, const ClusterInSlice&, std::uint64_t* counters)`, on
/// each cluster in each slice.
template <class Pass>
struct VisitClusters {
  Entries entries;
  CellMap cells;
  Pass pass;
  std::uint64_t* counters;

  /// Returns the next one's first entry.
  CALSWEEP_HOST_DEVICE std::uint32_t visit_from(std::uint32_t first) const {
    const std::uint32_t cluster = entries.cluster(first);
    const std::uint32_t slice = cells.slice_of_cell[entries.total(first) / 2];
    const std::uint64_t end_key =
        (std::uint64_t{cluster} << entries.total_bits) + cells.slices[slice].end_total;
    std::uint32_t end = first + 1;
    while (end < entries.size && entries.keys[end] < end_key) ++end;
    const Time earliest = entries.earlinesses != nullptr
                              ? static_cast<Time>(earliness(entries.earlinesses[cluster]))
                              : kNoTime;
    pass(entries, {entries.hashes[cluster], earliest, slice, {first, end - first}}, counters);
    return end;
  }

  /// A thread for each entry, of which only the first of a cluster in a slice has work.
  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    if (at == 0 || entries.cluster(at) != entries.cluster(at - 1) ||
        cells.slice_of_cell[entries.total(at) / 2] !=
            cells.slice_of_cell[entries.total(at - 1) / 2]) {
      visit_from(at);
    }
  }
};

}  // namespace calsweep::kernels
