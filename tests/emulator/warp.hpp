// What an instruction works on: 32 threads' registers, and their block's memory.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "cost.hpp"
#include "device_memory.hpp"
#include "kernel.hpp"
#include "thread_order.hpp"

namespace calsweep::emulator {

/// One register in every lane. A narrow value is in the low bits.
using Lanes = std::array<std::uint64_t, kWarpSize>;

/// What CALSWEEP_EMULATOR_RACES turns on in the project's own kernels.
struct RaceCheck {
  std::mt19937_64 random;
  ThreadOrder order = {};
};

struct Block {
  const Kernel& kernel;
  const std::string& kernel_name;
  DeviceMemory& memory;
  int card;
  std::span<std::byte> parameters;
  std::vector<std::byte> shared;
  RaceCheck* races;  ///< Or null.
  Shadow shared_shadow = {Space::shared, shared.size()};
  Cost cost = {};  ///< Of the whole launch.
  /// The threads at the current barrier, and how many of them brought a true predicate.
  std::uint32_t arrived = 0;
  std::uint32_t arrived_true = 0;
};

struct Warp {
  Block* block;
  Lanes* registers;
  std::vector<std::byte> local;  ///< Lane after lane.
  int first_lane = 0;            ///< The lanes of an atomic operation take turns from this one on.

  [[nodiscard]] Lanes& operand(const Instruction& instruction, std::size_t at) const {
    return registers[instruction.operands[at]];
  }
};

template <class Visit>
void for_each_lane(LaneMask lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

template <class T>
T value_of(std::uint64_t bits) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else {
    return static_cast<T>(std::is_same_v<T, bool> ? bits & 1 : bits);
  }
}

/// A signed value is extended, as PTX does when its register is wider.
template <class T>
std::uint64_t bits_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>(value);
  } else {
    return static_cast<std::uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
  }
}

}  // namespace calsweep::emulator
