// Counts equal forecasts as they are read. Round forecasts, which most are, then need no sort.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/row.hpp"

namespace calsweep::engine {

/// A count of 0 marks a free slot.
class KeyCounter {
 public:
  explicit KeyCounter(std::size_t most_keys) : most_keys_(most_keys), slots_(4096) {}

  /// Counts the forecasts among `keys`, and calls `take(row)` for the other keys, and for new ones
  /// that there is no room for. `atom_of(row)` is each one's atom.
  void count(std::span<const ForecastKey> keys, const auto& atom_of, const auto& take) {
    // Slots are found a block at a time, before any count changes, so that the searches overlap.
    constexpr std::size_t kBlock = 256;
    for (std::size_t first = 0; first < keys.size(); first += kBlock) {
      const std::size_t size = std::min(kBlock, keys.size() - first);
      CountedKey* found[kBlock];
      for (std::size_t at = 0; at < size; ++at)
        found[at] = &find(atom_of(first + at), keys[first + at]);
      std::size_t unknown[kBlock], unknowns = 0;
      for (std::size_t at = 0; at < size; ++at) {
        if (found[at]->count > 0) [[likely]] {
          ++found[at]->count;
        } else {
          unknown[unknowns++] = first + at;
        }
      }
      for (const std::size_t row : std::span(unknown, unknowns)) {
        if (!is_forecast(keys[row]) || !count_new(atom_of(row), keys[row])) take(row);
      }
    }
  }

  [[nodiscard]] const std::vector<CountedKey>& slots() const { return slots_; }

 private:
  static constexpr std::size_t kSmall = std::size_t{1} << 15;

  /// False if the key is still new, and there is no room for it.
  bool count_new(AtomId atom, ForecastKey key) {
    CountedKey& slot = find(atom, key);
    if (slot.count > 0) return ++slot.count > 0;
    if (used_ == most_keys_) return false;
    slot = {atom, key, 1};
    // A small table is kept very sparse, where a second probe would be the main cost.
    if (++used_ * (slots_.size() < kSmall ? 16 : 2) > slots_.size()) grow();
    return true;
  }

  CountedKey& find(AtomId atom, ForecastKey key) {
    std::uint64_t hash = (std::uint64_t{atom} << 32 | key) * 0x9E37'79B9'7F4A'7C15;
    hash = (hash ^ hash >> 32) * 0xD6E8'FEB8'6659'FD93;
    for (std::size_t at = hash >> 40;; ++at) {
      CountedKey& slot = slots_[at & (slots_.size() - 1)];
      if ((slot.key == key && slot.atom == atom) || slot.count == 0) return slot;
    }
  }

  void grow() {
    const auto old = std::exchange(slots_, std::vector<CountedKey>(slots_.size() * 2));
    for (const CountedKey& slot : old) {
      if (slot.count > 0) find(slot.atom, slot.key) = slot;
    }
  }

  std::size_t most_keys_;
  std::size_t used_ = 0;
  std::vector<CountedKey> slots_;
};

}  // namespace calsweep::engine
