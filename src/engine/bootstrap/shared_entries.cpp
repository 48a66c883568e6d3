#include "engine/bootstrap/shared_entries.hpp"

#include <algorithm>
#include <utility>

namespace calsweep::engine {
namespace {

/// An entry with its cluster and its masses: listed, packed, received and made a term.
constexpr std::uint64_t kBytesInSharedEntry = 256;
/// Exchanging one total of one tile takes about as long as sharing so many entries.
constexpr std::uint64_t kEntriesInExchange = 4;

}  // namespace

SharedEntries::SharedEntries(std::uint64_t tile_totals, Workspace& work)
    : work_(work),
      most_(std::ranges::min(work.team.gather_values(
          std::min(work.budget.terms / kBytesInSharedEntry, tile_totals * kEntriesInExchange)))) {}

void SharedEntries::add(const kernels::Entries& entries) {
  const std::scoped_lock lock(mutex_);
  if ((seen_ += entries.size) > most_ || entries.size == 0) return;
  const auto inputs = work_.backend.inputs();
  const auto append = [](auto& list, const auto& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  append(own_.rows, inputs->fetch(entries.rows, entries.size));
  if (entries.masses != nullptr)
    append(own_.masses, inputs->fetch(entries.masses, 2 * std::size_t{entries.size}));
  const std::vector<std::uint64_t> keys = inputs->fetch(entries.keys, entries.size);
  const std::vector<std::uint64_t> hashes = inputs->fetch(entries.hashes, entries.clusters);
  const kernels::Entries fetched = {.keys = keys.data(), .total_bits = entries.total_bits};
  own_.total_bits = entries.total_bits;
  for (std::uint32_t at = 0; at < entries.size; ++at) {
    if (at == 0 || fetched.cluster(at) != fetched.cluster(at - 1))
      own_.hashes.push_back(hashes[fetched.cluster(at)]);
    own_.keys.push_back((own_.hashes.size() - 1) << entries.total_bits | fetched.total(at));
  }
}

bool SharedEntries::share() {
  work_.team.sum({&seen_, 1});
  if (seen_ > most_) return false;
  std::vector<List> lists = work_.team.gather_values(std::exchange(own_, {}));
  lists.erase(lists.begin() + work_.team.rank());
  for (const List& list : lists) {
    if (list.keys.empty()) continue;
    const auto inputs = work_.backend.inputs();
    work_.resampler->add_entries(
        {(*inputs)(list.keys), (*inputs)(list.rows), static_cast<std::uint32_t>(list.keys.size()),
         list.total_bits, (*inputs)(list.hashes), static_cast<std::uint32_t>(list.hashes.size()),
         list.masses.empty() ? nullptr : (*inputs)(list.masses)},
        0);
  }
  return true;
}

}  // namespace calsweep::engine
