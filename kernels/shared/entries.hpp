// The table of entries: how many rows each cluster has in each total. A cell is a range of a
// slice's probabilities, and has two totals: one of its non-events, and then one of its events.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/shared/counters.hpp"
#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

/// A shard's entries, on the device. They rise by cluster and then by total.
struct Entries {
  const std::uint64_t* keys = nullptr;  ///< A cluster's number in the shard, and then a total.
  const std::uint32_t* rows = nullptr;
  std::uint32_t size = 0;
  int total_bits = 0;
  const std::uint64_t* hashes = nullptr;  ///< By cluster.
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

/// A slice that is a union of others needs no terms in the bootstrap: its totals are sums of
/// theirs.
struct TotalSums {
  explicit TotalSums(std::uint32_t totals = 0) : starts(totals + 1) {}

  [[nodiscard]] std::uint32_t totals() const {
    return static_cast<std::uint32_t>(starts.size() - 1);
  }
  /// None for a total that has terms of its own. No source is itself a sum.
  [[nodiscard]] std::span<const std::uint32_t> sources_of(std::size_t total) const {
    return {sources.data() + starts[total], sources.data() + starts[total + 1]};
  }

  std::vector<std::uint32_t> starts, sources;
};

}  // namespace calsweep::kernels
