// From the cluster table to its entries. On a grid that is a pass whose parts are the totals. A CPU
// thread has a loop of its own, since most runs spend more time here than in any other step.
#pragma once

#include "engine/clusters/cell_map.hpp"
#include "engine/clusters/cluster_times.hpp"

namespace calsweep::engine {

struct EntrySums {
  std::uint64_t rows, mass, coarse;

  CALSWEEP_HOST_DEVICE static EntrySums of_row(std::uint64_t mass) {
    return {1, mass, kernels::coarse_mass(mass)};
  }
  CALSWEEP_HOST_DEVICE void operator+=(const EntrySums& more) {
    *this = {rows + more.rows, mass + more.mass, coarse + more.coarse};
  }
};

/// Where entries are written.
struct EntryLists {
  std::uint64_t* keys;
  std::uint32_t* rows;
  std::uint64_t* masses;  ///< Null without weights.
  int total_bits;

  CALSWEEP_HOST_DEVICE void set(std::size_t at, std::uint64_t cluster, std::uint32_t total,
                                const EntrySums& sums) const {
    keys[at] = cluster << total_bits | total;
    // So large a cluster is refused once its size is known.
    rows[at] = sums.rows < ~0U ? static_cast<std::uint32_t>(sums.rows) : ~0U;
    if (masses == nullptr) return;
    masses[2 * at] = sums.mass;
    masses[2 * at + 1] = sums.coarse;
  }
};

struct CountEntries {
  using Table = kernels::ClusterTable;
  using Sums = EntrySums;
  static constexpr bool kInOrder = true;

  std::uint32_t parts;
  CellMap cells;
  EntryLists lists;

  CALSWEEP_HOST_DEVICE static kernels::RowInSlices item(const Table& table, std::uint32_t row) {
    return {table, row};
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const kernels::RowInSlices& own,
                                 std::uint32_t listing, const Take& take) const {
    const std::uint32_t slice = own.slice(table, listing);
    take(cells.total_of(slice, table.columns.keys[own.row]),
         EntrySums::of_row(table.mass_in(slice, own.row)));
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals) const {
    lists.set(group.number, group.cluster, group.part, sums);
  }
};

/// Runs CountEntries on one CPU thread. A cluster's rows are added to their totals, each of which
/// sets a bit, and the bits then give the entries in order.
class ThreadEntryCounter {
 public:
  explicit ThreadEntryCounter(kernels::OneThread& /*device*/) {}
  /// Returns the number of entries.
  std::uint32_t run(const CountEntries& pass, const kernels::ClusterTable& table, kernels::Totals);

 private:
  void list_rows(CellMap cells, kernels::ClusterTable table);
  template <bool IsSmall, bool IsWeighted>
  std::uint32_t count(EntryLists lists, kernels::Piece piece);

  /// Each listing's total and mass, and the listing after each cluster's last. They are found
  /// first, since a processor cannot look far past an addition whose address takes long to find.
  runtime::HostArray<std::uint32_t> listed_totals_;
  runtime::HostArray<std::uint64_t> listed_masses_;
  std::vector<std::uint32_t> ends_;

  /// All of these last from one piece of a cluster to the next.
  std::vector<std::uint64_t> rows_;
  std::vector<EntrySums> weighted_;
  /// A bit for each total; one for each word of those; and one for each 64th of the latter.
  std::vector<std::uint64_t> total_bits_, word_bits_;
  std::uint64_t top_bits_ = 0;
};

struct StartsEntryGroup {
  EntryTable table;
  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t at) const {
    return (table.cluster(at) != table.cluster(at - 1)) |
           (table.slices > 1 && table.slice(at) != table.slice(at - 1));
  }
};

struct MakeEntries {
  using Table = kernels::ClusterTable;
  using Made = EntryTable;

  kernels::SliceMap slices;  ///< Those of the round, or some of them.
  CellMap cells;
  bool timed = false;  ///< Then the round must take all rows.

  [[nodiscard]] kernels::Footprint footprint() const {
    const std::uint64_t in_total = slices.scales != nullptr ? sizeof(EntrySums) : 8;
    return {cells.totals * (in_total + 1), 72, sizeof(EntrySums)};
  }

  template <class Device>
  class On {
   public:
    explicit On(Device& device) : device_(device), counter_(device), timer_(device) {}

    EntryTable run(const MakeEntries& step, Table table, kernels::Totals totals) {
      table.slices = step.slices;
      expect(step.cells.totals < 1U << 31, "a batch's totals can be numbered in 31 bits");
      const std::size_t most = table.piece == kernels::Piece::whole
                                   ? std::size_t{table.size} * table.slices.most_for_atom
                                   : step.cells.totals;
      const EntryLists lists = {
          device_.room(keys_, most), device_.room(rows_, most),
          table.columns.weights != nullptr ? device_.room(masses_, 2 * most) : nullptr,
          static_cast<int>(std::bit_width(step.cells.totals))};
      const std::uint32_t size =
          counter_.run({step.cells.totals, step.cells, lists}, table, totals);
      EntryTable entries = {{lists.keys, lists.rows, size, lists.total_bits, table.hashes,
                             table.clusters, lists.masses},
                            step.slices.slices,
                            step.cells.slice_of_cell,
                            {}};
      entries.groups = groups_.find(device_, size, StartsEntryGroup{entries});
      if constexpr (!kernels::IsGrid<Device>) list_busy_groups(entries);
      entries.times = timer_.run({step.slices, step.timed}, table, totals).times;
      return entries;
    }

   private:
    void list_busy_groups(EntryTable& entries) {
      std::uint32_t* const busy = device_.room(busy_groups_, entries.groups.count);
      const std::uint32_t has_masses = entries.masses != nullptr ? 2 : 0;
      std::uint32_t count = 0;
      for (std::uint32_t group = 0; group < entries.groups.count; ++group) {
        const kernels::IndexRange own = entries.groups[group];
        busy[count] = group;
        count += (own.size | entries.rows[own.first] | has_masses) != 1 ? 1 : 0;
      }
      entries.busy_groups = busy;
      entries.busy_count = count;
    }

    Device& device_;
    std::conditional_t<kernels::IsGrid<Device>, kernels::GridDriver<Device, CountEntries>,
                       ThreadEntryCounter>
        counter_;
    TimeClusters::On<Device> timer_;
    kernels::RunFinder<Device> groups_;
    kernels::ArrayOn<Device, std::uint64_t> keys_, masses_;
    kernels::ArrayOn<Device, std::uint32_t> rows_, busy_groups_;
  };
};

}  // namespace calsweep::engine
