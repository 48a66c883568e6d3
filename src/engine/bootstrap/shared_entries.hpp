// Where entries are few, every rank takes them all. Each then makes whole tiles of its own, and
// ranks exchange no totals, which in a wide sweep are far larger than the entries.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "engine/workspace.hpp"

namespace calsweep::engine {

class SharedEntries {
 public:
  /// For a batch with so many totals in all its tiles together.
  SharedEntries(std::uint64_t tile_totals, Workspace& work);

  /// Keeps a copy, unless there are too many. Workers may add at once.
  void add(const kernels::Entries& entries);
  /// If all ranks' entries are few, gives the resampler those of the others and returns true.
  bool share();

 private:
  /// On the host, with only the clusters that have entries.
  struct List {
    int total_bits = 0;
    std::vector<std::uint64_t> keys, hashes, masses;
    std::vector<std::uint32_t> rows;

    void members(auto& visit) { visit(total_bits, keys, hashes, masses, rows); }
  };

  Workspace& work_;
  std::uint64_t most_, seen_ = 0;
  std::mutex mutex_;
  List own_;
};

}  // namespace calsweep::engine
