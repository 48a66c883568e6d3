// Finds when each cluster of a table is first due.
#pragma once

#include "engine/clusters/entry_table.hpp"

namespace calsweep::engine {

/// The round must take all rows.
struct FindClusterTimes {
  using Table = kernels::ClusterTable;
  using Sums = ClusterTime;
  static constexpr std::uint32_t parts = 1;

  ClusterTime* times;

  CALSWEEP_HOST_DEVICE static ListedEntry item(const Table&, std::uint32_t row) { return {row, 1}; }
  template <class Take>
  CALSWEEP_HOST_DEVICE static void list(const Table& table, ListedEntry row, std::uint32_t,
                                        const Take& take) {
    take(0, ClusterTime{1, kernels::earliness(table.deadline(row.at))});
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals) const {
    times[group.cluster] = sums;
  }
};

struct TimedTable : kernels::ClusterTable {
  const ClusterTime* times;  ///< By cluster, once it is whole, if they were asked for.
};

struct TimeClusters {
  using Table = kernels::ClusterTable;
  using Made = TimedTable;

  kernels::SliceMap slices;  ///< Those of the round, or some of them.
  bool timed = false;        ///< Then the round must take all rows.

  static kernels::Footprint footprint() { return {0, sizeof(ClusterTime), sizeof(ClusterTime)}; }

  template <class Device>
  class On {
   public:
    explicit On(Device& device) : device_(device), driver_(device) {}

    TimedTable run(const TimeClusters& step, Table table, kernels::Totals totals) {
      table.slices = step.slices;
      if (!step.timed) return {table, nullptr};
      ClusterTime* times = device_.room(times_, table.clusters);
      driver_.run({times}, table, totals);
      return {table, times};
    }
    std::span<const ClusterTime> fetch(std::size_t clusters) {
      return device_.fetch(times_, clusters);
    }

   private:
    Device& device_;
    kernels::Driver<Device, FindClusterTimes> driver_;
    kernels::ArrayOn<Device, ClusterTime> times_;
  };
};

/// Brings the times of a table's whole clusters to the host.
struct FetchClusterTimes {
  using Table = kernels::ClusterTable;
  using Made = std::span<const ClusterTime>;

  static kernels::Footprint footprint() { return {0, sizeof(ClusterTime), sizeof(ClusterTime)}; }

  template <class Device>
  class On {
   public:
    explicit On(Device& device) : timer_(device) {}

    Made run(const FetchClusterTimes& /*step*/, const Table& table, kernels::Totals totals) {
      timer_.run({table.slices, true}, table, totals);
      return table.piece == kernels::Piece::open ? Made() : timer_.fetch(table.clusters);
    }

   private:
    TimeClusters::On<Device> timer_;
  };
};

}  // namespace calsweep::engine
