// Loads, stores and atomic operations, each checked.
#include <algorithm>
#include <cstring>
#include <functional>

#include "fault.hpp"
#include "operations.hpp"
#include "warp.hpp"

namespace calsweep::emulator {
namespace {

/// Where a generic address finds a block's or a thread's own memory.
constexpr std::uint64_t window_of(Space space) {
  return space == Space::global ? 0 : static_cast<std::uint64_t>(space) << 48;
}

Space space_of(std::uint64_t generic_address) {
  for (const Space own : {Space::shared, Space::local}) {
    if (generic_address >> 32 == window_of(own) >> 32) return own;
  }
  return Space::global;
}

[[noreturn]] void access_fault(const Instruction& instruction, const Warp& warp, int lane,
                               std::string_view problem) {
  fault("{}, by thread {} of block {} at \"{}\" in {}", problem, warp.registers[kThreadIndex][lane],
        warp.registers[kBlockIndex][lane], instruction.text, warp.block->kernel_name);
}

std::span<std::byte> on_chip_memory(Space space, Warp& warp, int lane) {
  const std::size_t local_bytes = warp.block->kernel.local_bytes;
  if (space == Space::local) return std::span(warp.local).subspan(lane * local_bytes, local_bytes);
  return space == Space::shared ? warp.block->shared : warp.block->parameters;
}

void check_race(const Instruction& instruction, Warp& warp, int lane, Shadow& shadow,
                std::size_t offset, std::size_t bytes, Access access) {
  const bool is_atomic = instruction.is_atomic || access == Access::update;
  const Touch kind = access == Access::read ? (is_atomic ? Touch::atomic_read : Touch::read)
                                            : (is_atomic ? Touch::atomic_write : Touch::write);
  const std::optional<Touch> other = warp.block->races->order.touch(
      shadow, offset, bytes, instruction.used_bytes, kind, warp.registers[kThreadIndex][lane]);
  if (!other) return;
  constexpr const char* kNames[] = {"a read", "a write", "an atomic read", "an atomic write"};
  access_fault(instruction, warp, lane,
               fmt::format("a race in {} memory between {} and {}",
                           shadow.space == Space::shared ? "shared" : "global",
                           kNames[static_cast<int>(*other)], kNames[static_cast<int>(kind)]));
}

[[gnu::always_inline]] inline std::byte* locate(const Instruction& instruction, Warp& warp,
                                                int lane, std::size_t operand, std::size_t bytes,
                                                Access access) {
  const std::uint64_t address = warp.operand(instruction, operand)[lane] + instruction.offset;
  if ((address & (bytes - 1)) != 0) access_fault(instruction, warp, lane, "a misaligned access");
  const Space space = instruction.space == Space::generic ? space_of(address) : instruction.space;
  if (space == Space::global) {
    const DeviceMemory::Found found =
        warp.block->memory.find(address, bytes, warp.block->card, access, instruction.used_bytes);
    if (found.bytes == nullptr) access_fault(instruction, warp, lane, found.problem);
    if (access == Access::update) ++warp.block->cost.global_atomics;
    if (warp.block->races != nullptr) {
      check_race(instruction, warp, lane, found.allocation->shadow,
                 found.bytes - found.allocation->bytes.data(), bytes, access);
    }
    return found.bytes;
  }
  const std::span<std::byte> memory = on_chip_memory(space, warp, lane);
  const std::size_t offset = static_cast<std::uint32_t>(address);
  if (offset + bytes > memory.size()) {
    access_fault(instruction, warp, lane, "an access out of bounds of shared or local memory");
  }
  if (space == Space::shared && warp.block->races != nullptr) {
    check_race(instruction, warp, lane, warp.block->shared_shadow, offset, bytes, access);
  }
  return &memory[offset];
}

template <class T>
void load(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  const std::size_t count = instruction.elements;
  for_each_lane(lanes, [&](int lane) {
    const std::byte* bytes =
        locate(instruction, warp, lane, count, count * sizeof(T), Access::read);
    for (std::size_t at = 0; at < count; ++at) {
      T value;
      std::memcpy(&value, bytes + at * sizeof(T), sizeof(T));
      warp.operand(instruction, at)[lane] = bits_of(value);
    }
  });
}

template <class T>
void store(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  const std::size_t count = instruction.elements;
  for_each_lane(lanes, [&](int lane) {
    std::byte* bytes = locate(instruction, warp, lane, 0, count * sizeof(T), Access::write);
    for (std::size_t at = 0; at < count; ++at) {
      std::memcpy(bytes + at * sizeof(T), &warp.operand(instruction, 1 + at)[lane], sizeof(T));
    }
  });
}

template <class Visit>
void take_turns(const Warp& warp, LaneMask lanes, const Visit& visit) {
  for_each_lane(std::rotr(lanes, warp.first_lane),
                [&](int turn) { visit((warp.first_lane + turn) % kWarpSize); });
}

struct Second {
  auto operator()(auto /*old*/, auto given) const { return given; }
};

/// `atom` gives the old value in its first operand, which `red` lacks.
template <class T, class Combine>
void atomic(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  const std::size_t address = instruction.operand_count - 2;
  take_turns(warp, lanes, [&](int lane) {
    std::byte* bytes = locate(instruction, warp, lane, address, sizeof(T), Access::update);
    T old;
    std::memcpy(&old, bytes, sizeof(T));
    const T result = Combine()(old, value_of<T>(warp.operand(instruction, address + 1)[lane]));
    std::memcpy(bytes, &result, sizeof(T));
    if (address > 0) warp.operand(instruction, 0)[lane] = bits_of(old);
  });
}

template <class T>
void compare_and_swap(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  take_turns(warp, lanes, [&](int lane) {
    std::byte* bytes = locate(instruction, warp, lane, 1, sizeof(T), Access::update);
    T old;
    std::memcpy(&old, bytes, sizeof(T));
    if (old == value_of<T>(warp.operand(instruction, 2)[lane])) {
      std::memcpy(bytes, &warp.operand(instruction, 3)[lane], sizeof(T));
    }
    warp.operand(instruction, 0)[lane] = bits_of(old);
  });
}

template <class T>
void add_accesses(Operations& table, std::initializer_list<std::string> types) {
  const std::pair<std::string, Space> spaces[] = {{"", Space::generic},
                                                  {".global", Space::global},
                                                  {".shared", Space::shared},
                                                  {".local", Space::local},
                                                  {".param", Space::parameter}};
  using Least = decltype([](T a, T b) { return std::min(a, b); });
  using Greatest = decltype([](T a, T b) { return std::max(a, b); });
  const std::pair<std::string, Execute> atomics[] = {
      {".add", atomic<std::make_unsigned_t<T>, std::plus<>>},
      {".exch", atomic<T, Second>},
      {".or", atomic<T, std::bit_or<>>},
      {".and", atomic<T, std::bit_and<>>},
      {".xor", atomic<T, std::bit_xor<>>},
      {".cas", compare_and_swap<T>},
      {".min", atomic<T, Least>},
      {".max", atomic<T, Greatest>}};
  for (const auto& [place, space] : spaces) {
    for (const std::string& type : types) {
      for (const std::uint8_t elements : {1, 2, 4}) {
        const std::string vector = elements > 1 ? fmt::format(".v{}", elements) : "";
        table[fmt::format("ld{}{}{}", place, vector, type)] = {load<T>, Flow::next, space,
                                                               elements};
        table[fmt::format("st{}{}{}", place, vector, type)] = {store<T>, Flow::next, space,
                                                               elements};
      }
      // A floating-point sum would depend on the order of the threads.
      if (type[1] == 'f') continue;
      for (const auto& [action, execute] : atomics) {
        table[fmt::format("atom{}{}{}", place, action, type)] =
            table[fmt::format("red{}{}{}", place, action, type)] = {execute, Flow::next, space};
      }
    }
  }
}

template <Space Own>
void add_address_casts(Operations& table, const std::string& place) {
  static constexpr auto shift = [](const Instruction& instruction, Warp& warp, LaneMask lanes) {
    for_each_lane(lanes, [&](int lane) {
      const std::uint64_t address = warp.operand(instruction, 1)[lane];
      warp.operand(instruction, 0)[lane] = address ^ window_of(Own);
    });
  };
  table["cvta" + place + ".u64"] = table["cvta.to" + place + ".u64"] = {shift};
  table["isspacep" + place] = {[](const Instruction& instruction, Warp& warp, LaneMask lanes) {
    for_each_lane(lanes, [&](int lane) {
      const bool is_own = space_of(warp.operand(instruction, 1)[lane]) == Own;
      warp.operand(instruction, 0)[lane] = is_own ? 1 : 0;
    });
  }};
}

}  // namespace

void add_memory_access(Operations& table) {
  add_accesses<std::int8_t>(table, {".s8"});
  add_accesses<std::int16_t>(table, {".s16"});
  add_accesses<std::int32_t>(table, {".s32"});
  add_accesses<std::int64_t>(table, {".s64"});
  add_accesses<std::uint8_t>(table, {".u8", ".b8"});
  add_accesses<std::uint16_t>(table, {".u16", ".b16"});
  add_accesses<std::uint32_t>(table, {".u32", ".b32", ".f32"});
  add_accesses<std::uint64_t>(table, {".u64", ".b64", ".f64"});
  add_address_casts<Space::global>(table, ".global");
  add_address_casts<Space::shared>(table, ".shared");
  add_address_casts<Space::local>(table, ".local");
  for (const char* hint : {"membar.cta", "membar.gl", "nanosleep.u32", "prefetch.global.L2"}) {
    table[hint] = {[](const Instruction&, Warp&, LaneMask) {}};
  }
}

}  // namespace calsweep::emulator
