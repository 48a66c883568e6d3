// Entries that are made on the host, and handed to a resampler.
#pragma once

#include <bit>

#include "kernels/backend.hpp"

namespace calsweep::test {

struct EntryList {
  std::uint32_t totals;
  std::vector<std::uint64_t> keys = {}, hashes = {};
  std::vector<std::uint32_t> rows = {};
  kernels::TotalSums sums = kernels::TotalSums();

  /// To the cluster of the last hash.
  void add(std::uint32_t total, std::uint32_t count) {
    if (count == 0) return;
    keys.push_back((hashes.size() - 1) << std::bit_width(totals) | total);
    rows.push_back(count);
  }

  void give_to(kernels::Resampler& resampler, const kernels::Backend& backend) {
    const auto inputs = backend.inputs();
    resampler.start_entries(sums = kernels::TotalSums(totals));
    resampler.add_entries(
        {(*inputs)(keys), (*inputs)(rows), static_cast<std::uint32_t>(keys.size()),
         static_cast<int>(std::bit_width(totals)), (*inputs)(hashes),
         static_cast<std::uint32_t>(hashes.size())},
        0);
    resampler.finish_entries();
  }
};

}  // namespace calsweep::test
