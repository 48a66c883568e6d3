// Counts equal forecasts as they are read. Round forecasts, which most are, then need no sort.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/row.hpp"

namespace calsweep::engine {

/// A count of 0 marks a free slot.
class KeyCounter {
 public:
  explicit KeyCounter(std::size_t most_keys) : most_keys_(most_keys), slots_(4096) {}

  /// False if the key is new and there is no room for it.
  bool count(AtomId atom, ForecastKey key) {
    CountedKey& slot = find(atom, key);
    if (slot.count > 0) [[likely]] {
      ++slot.count;
      return true;
    }
    if (used_ == most_keys_) return false;
    slot = {atom, key, 1};
    // A small table is kept very sparse, where a second probe would be the main cost.
    if (++used_ * (slots_.size() < kSmall ? 16 : 2) > slots_.size()) grow();
    return true;
  }

  [[nodiscard]] const std::vector<CountedKey>& slots() const { return slots_; }

 private:
  static constexpr std::size_t kSmall = std::size_t{1} << 15;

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
