// Brings a shard's rows to a device, and keeps them there if there is room.
#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "core/contract.hpp"
#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

/// Rows where the device can read them.
struct LoadedRows {
  const std::uint32_t* words;
  RowFormat format;
  std::uint32_t size;

  [[nodiscard]] CALSWEEP_HOST_DEVICE Row operator[](std::size_t at) const {
    return format.read(words + at * format.words());
  }
};

template <class Device>
class RowLoader {
 public:
  RowLoader(Device& device, std::size_t kept_bytes) : device_(device), room_(kept_bytes) {}

  /// Calls `use(LoadedRows)` for each piece of the shard that has rows.
  template <class Use>
  void for_each_piece(const Shard& shard, const Use& use) {
    const std::size_t stride = shard.format.words();
    const std::size_t capacity = std::min(shard.rows, shard.piece_rows) * stride;
    expect(capacity / stride < std::size_t{1} << 31, "a piece's rows can be numbered in 31 bits");
    const auto hand_over = [&](const std::uint32_t* words, std::size_t size) {
      if (size > 0) use(LoadedRows{words, shard.format, static_cast<std::uint32_t>(size / stride)});
    };
    if (shard.identity && kept_.contains(*shard.identity)) {
      return hand_over(kept_[*shard.identity].data(), capacity);
    }
    const std::size_t bytes = capacity * sizeof(std::uint32_t);
    const bool keep = shard.identity && shard.rows <= shard.piece_rows && bytes <= room_;
    if (keep) room_ -= bytes;
    std::uint32_t* words = device_.room(keep ? kept_[*shard.identity] : piece_, capacity);
    std::size_t filled = 0;
    shard.read([&](Shard::Words more) {
      while (!more.empty()) {
        if (filled == capacity) hand_over(words, std::exchange(filled, 0));
        const Shard::Words fitting = more.first(std::min(more.size(), capacity - filled));
        device_.copy_in(words + filled, fitting);
        filled += fitting.size();
        more = more.subspan(fitting.size());
      }
    });
    hand_over(words, filled);
  }

 private:
  using Words = typename Device::template Array<std::uint32_t>;

  Device& device_;
  std::size_t room_;
  Words piece_;
  std::map<std::size_t, Words> kept_;
};

}  // namespace calsweep::kernels
