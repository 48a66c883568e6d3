#include "kernels/shared/entries.hpp"

#include <algorithm>
#include <utility>

#include "calsweep/error.hpp"

namespace calsweep::kernels {

void refuse_huge_cluster() {
  throw InputError(
      "The clusters are too large: the limit is 4 billion resolved forecasts in one, and 1.8e19 "
      "for the sum of their squared sizes. Choose a finer --cluster.");
}

void merge_entries(std::vector<Entry>& entries, std::vector<Entry> more) {
  const auto place = [](const Entry& entry) { return std::pair(entry.cluster, entry.total); };
  std::ranges::sort(more, {}, place);
  const auto added = entries.insert(entries.end(), more.begin(), more.end());
  std::ranges::inplace_merge(entries, added, {}, place);
  std::size_t kept = 0;
  for (const Entry entry : entries) {
    if (kept == 0 || place(entries[kept - 1]) != place(entry)) {
      entries[kept++] = entry;
      continue;
    }
    Entry& same = entries[kept - 1];
    same.earliness = std::max(same.earliness, entry.earliness);
    if (__builtin_add_overflow(same.rows, entry.rows, &same.rows)) refuse_huge_cluster();
  }
  entries.resize(kept);
}

}  // namespace calsweep::kernels
