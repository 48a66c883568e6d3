// Readies a table's entries for the bootstrap.
#pragma once

#include "engine/clusters/entry_table.hpp"

namespace calsweep::engine {

struct ClusterDiffers {
  kernels::Entries entries;
  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t at) const {
    return entries.cluster(at) != entries.cluster(at - 1);
  }
};

/// A thread for each entry.
struct RenumberClusters {
  kernels::Entries entries;
  kernels::Runs clusters;
  std::uint64_t *keys, *hashes;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const std::uint64_t cluster = clusters.run_of[at];
    keys[at] = cluster << entries.total_bits | entries.total(at);
    if (clusters.firsts[cluster] == at) hashes[cluster] = entries.hashes[entries.cluster(at)];
  }
};

/// A grid draws weights for every cluster of a table, so those with
/// no entries are left out.
struct EntriesToResample {
  using Table = EntryTable;
  using Made = kernels::Entries;

  static kernels::Footprint footprint() { return {0, 0, 24}; }

  template <class Device>
  class On {
   public:
    explicit On(Device& device) : device_(device) {}

    kernels::Entries run(const EntriesToResample&, const Table& table, kernels::Totals) {
      kernels::Entries entries = table;
      if constexpr (kernels::IsGrid<Device>) {
        kernels::RunFinder<Device> finder;
        const kernels::Runs clusters = finder.find(device_, table.size, ClusterDiffers{table});
        std::uint64_t* keys = device_.room(keys_, table.size);
        std::uint64_t* hashes = device_.room(hashes_, clusters.count);
        device_.for_each(table.size, RenumberClusters{table, clusters, keys, hashes});
        entries.keys = keys;
        entries.hashes = hashes;
        entries.clusters = clusters.count;
      }
      return entries;
    }

   private:
    Device& device_;
    kernels::ArrayOn<Device, std::uint64_t> keys_, hashes_;
  };
};

}  // namespace calsweep::engine
