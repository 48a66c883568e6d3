// A sample that no order of the rows can change.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace calsweep::inline core {

/// Keeps the `size` items whose member `hash` is least. Items with one hash are joined by `+=`, in
/// which order must not matter.
template <class Item>
class LeastHashes {
 public:
  explicit LeastHashes(std::size_t size) : size_(size) {}

  /// No greater hash can be in the sample.
  [[nodiscard]] std::uint64_t greatest_hash() const { return greatest_hash_; }
  [[nodiscard]] bool has(std::uint64_t hash) const { return kept_.contains(hash); }

  void add(const Item& more) {
    if (more.hash > greatest_hash_) return;
    if (const auto [entry, is_new] = kept_.try_emplace(more.hash, more); !is_new)
      entry->second += more;
    if (kept_.size() < 2 * size_) return;
    greatest_hash_ = items().back().hash;
    std::erase_if(kept_, [&](const auto& entry) { return entry.first > greatest_hash_; });
  }
  void add_all(std::span<const Item> items) {
    for (const Item& more : items) add(more);
  }

  /// By rising hash.
  [[nodiscard]] std::vector<Item> items() const {
    std::vector<Item> least;
    least.reserve(kept_.size());
    for (const auto& [hash, own] : kept_) least.push_back(own);
    std::ranges::sort(least, {}, &Item::hash);
    least.resize(std::min(least.size(), size_));
    return least;
  }

 private:
  std::size_t size_;
  std::unordered_map<std::uint64_t, Item> kept_;
  std::uint64_t greatest_hash_ = ~std::uint64_t{0};
};

}  // namespace calsweep::inline core
