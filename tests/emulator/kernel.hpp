// A kernel, decoded from PTX for the interpreter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace calsweep::emulator {

inline constexpr int kWarpSize = 32;
inline constexpr std::uint32_t kMostThreads = 1024;  ///< In a block.
/// A bit for each lane of a warp.
using LaneMask = std::uint32_t;
/// Constants and the like have registers too, so every operand is one.
using Register = std::uint32_t;

/// The registers that every kernel has.
enum SpecialRegister : Register {
  kZero,
  kOne,
  kDiscarded,
  kCarry,
  kThreadIndex,
  kBlockIndex,
  kBlockSize,
  kGridSize,
  kLane,
  kLanesBelow,
  kLanesUpTo,
  kLanesFrom,
  kLanesAbove,
  kSpecialRegisters,
};

enum class Space : std::uint8_t { generic, global, shared, local, parameter };

/// What an instruction does to the order in which threads run.
enum class Flow : std::uint8_t {
  next,
  branch,
  exit,
  collective,  ///< Waits until the lanes named by its last operand are at it too.
  warp_barrier,
  block_barrier,
};

struct Instruction;
struct Warp;
using Execute = void (*)(const Instruction&, Warp&, LaneMask);

struct Operation {
  Execute execute = nullptr;
  Flow flow = Flow::next;
  Space space = Space::generic;
  std::uint8_t elements = 1;  ///< Of a load or a store.
};

struct Instruction : Operation {
  bool guard_value = false;  ///< It runs in the lanes whose guard has this value.
  bool is_atomic = false;    ///< A load or a store that is volatile, or has a memory order.
  std::uint8_t operand_count = 0;
  Register guard = kZero;
  std::array<Register, 6> operands = {};  ///< In the order written, with lists flattened.
  std::int32_t offset = 0;                ///< Added to its address.
  std::uint32_t target = 0;
  std::uint32_t used_bytes = ~0U;  ///< A wide load may cover padding that it does not use.
  std::string_view text;
};

struct Parameter {
  std::size_t offset, bytes;
};

struct Kernel {
  std::vector<Instruction> code;
  std::vector<Parameter> parameters;
  std::vector<std::pair<Register, std::uint64_t>> constants;
  Register registers = kSpecialRegisters;
  std::size_t parameter_bytes = 0;
  std::size_t shared_bytes = 0;  ///< A launch's own shared memory comes after these.
  std::size_t local_bytes = 0;
  std::uint32_t most_threads = kMostThreads;
};

/// Faults at anything that it does not know. `ptx` must outlive the kernel.
Kernel decode_kernel(std::string_view ptx, const std::string& name);

}  // namespace calsweep::emulator
