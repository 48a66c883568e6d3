// The cards' memory. Its addresses are none that a process can map, so the host faults on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "stream_order.hpp"
#include "thread_order.hpp"

namespace calsweep::emulator {

/// What memory holds before it is written.
inline constexpr std::byte kRubbish{0x7E};

enum class Access { read, write, update };

class DeviceMemory {
 public:
  struct Allocation {
    int card = 0;
    std::vector<std::byte> bytes;
    std::vector<std::uint8_t> written;  ///< 1 for each byte that has been.
    Shadow shadow;
    Footprint footprint = {};  ///< Of the step that is running.
    StreamHistory history = {};
  };
  /// The bytes, or else what is wrong with the access.
  struct Found {
    std::byte* bytes;
    const char* problem;
    Allocation* allocation = nullptr;
  };

  std::uint64_t allocate(int card, std::size_t bytes) {
    allocations_.push_back(std::make_unique<Allocation>(Allocation{card,
                                                                   std::vector(bytes, kRubbish),
                                                                   std::vector<std::uint8_t>(bytes),
                                                                   {Space::global, bytes}}));
    return kFirstAddress + ((allocations_.size() - 1) << kOffsetBits);
  }
  void release(std::uint64_t address) { allocations_[number_of(address)].reset(); }

  /// A read may pass over unwritten bytes if their bits in `used_bytes` are clear.
  Found find(std::uint64_t address, std::size_t bytes, int card, Access access,
             std::uint32_t used_bytes = ~0U) {
    const std::uint64_t number = number_of(address);
    if (number >= allocations_.size()) return {nullptr, "an address that is not the device's"};
    Allocation* allocation = allocations_[number].get();
    if (allocation == nullptr) return {nullptr, "a use of freed memory"};
    const std::size_t offset = address & ((std::uint64_t{1} << kOffsetBits) - 1);
    if (offset + bytes > allocation->bytes.size()) return {nullptr, "an access out of bounds"};
    if (allocation->card != card) return {nullptr, "an access to another card's memory"};
    std::uint8_t* written = allocation->written.data() + offset;
    if (access == Access::write) std::memset(written, 1, bytes);
    for (std::size_t at = 0; access != Access::write && at < bytes; ++at) {
      if (written[at] == 0 && (used_bytes >> at % 32 & 1) != 0) {
        return {nullptr, "a read of uninitialised memory"};
      }
    }
    if (checks_streams) note_use(*allocation, offset, bytes, access);
    return {allocation->bytes.data() + offset, nullptr, allocation};
  }

  /// An allocation in a stream's order, and a free, race with any other use of the memory.
  void claim(std::uint64_t address, const Step& step) {
    Allocation& allocation = *allocations_[number_of(address)];
    const ByteRange all = {0, allocation.bytes.size()};
    if (checks_streams) allocation.history.add(step, {all, all});
  }
  /// Checks all that was found since the last call against the other streams' steps.
  void finish_step(const Step& step) {
    for (Allocation* allocation : std::exchange(in_use_, {})) {
      allocation->history.add(step, std::exchange(allocation->footprint, {}));
    }
  }

  [[nodiscard]] static bool is_device_address(std::uint64_t address) {
    return address >= kFirstAddress;
  }

  bool checks_streams = false;

 private:
  /// Each allocation has a range of its own that is never used again, so a stray access finds none.
  static constexpr int kOffsetBits = 36;
  static constexpr std::uint64_t kFirstAddress = std::uint64_t{1} << 54;

  static std::uint64_t number_of(std::uint64_t address) {
    return (address - kFirstAddress) >> kOffsetBits;
  }

  void note_use(Allocation& allocation, std::size_t offset, std::size_t bytes, Access access) {
    if (allocation.footprint.used.end == 0) in_use_.push_back(&allocation);
    allocation.footprint.used.cover(offset, bytes);
    if (access != Access::read) allocation.footprint.written.cover(offset, bytes);
  }

  std::vector<std::unique_ptr<Allocation>> allocations_;
  std::vector<Allocation*> in_use_;
};

}  // namespace calsweep::emulator
