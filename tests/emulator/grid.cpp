#include "grid.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "fault.hpp"

namespace calsweep::emulator {
namespace {

/// Lanes that are at one instruction.
struct Path {
  std::uint32_t at;
  LaneMask lanes;
};

/// Lanes that part at a branch become paths. The earliest path runs first, and joins any that it
/// catches up with.
class WarpRun {
 public:
  WarpRun(Block& block, Lanes* registers)
      : warp_{&block, registers, std::vector(kWarpSize * block.kernel.local_bytes, kRubbish)},
        code_(block.kernel.code) {}

  void start(std::uint32_t block_index, LaneMask lanes) {
    warp_.registers[kBlockIndex].fill(block_index);
    live_ = lanes;
    instructions_ = 0;
    if (RaceCheck* races = warp_.block->races) warp_.first_lane = races->random() % kWarpSize;
    make_ready({0, lanes});
  }

  /// Runs until every lane has ended or is at the block's barrier.
  void run() {
    while (!ready_.empty()) {
      const Path path = ready_.back();
      ready_.pop_back();
      follow(path);
    }
    if (!waiting_.empty()) {
      fault("a deadlock at \"{}\" in {}", code_[waiting_[0].at].text, warp_.block->kernel_name);
    }
  }

  void pass_barrier() {
    for (const Path path : at_barrier_) {
      const Instruction& barrier = code_[path.at];
      if (barrier.execute != nullptr) barrier.execute(barrier, warp_, path.lanes);
      make_ready({path.at + 1, path.lanes});
    }
    at_barrier_.clear();
  }

 private:
  /// `ready_` falls, so its last path is the earliest.
  void make_ready(Path path) {
    if (path.lanes == 0) return;
    const auto place = std::ranges::lower_bound(ready_, path.at, std::greater(), &Path::at);
    if (place != ready_.end() && place->at == path.at) {
      place->lanes |= path.lanes;
    } else {
      ready_.insert(place, path);
    }
  }

  [[nodiscard]] LaneMask lanes_where(Register predicate, LaneMask lanes) const {
    LaneMask set = 0;
    for (int lane = 0; lane < kWarpSize; ++lane) {
      set |= (warp_.registers[predicate][lane] & 1) << lane;
    }
    return set & lanes;
  }

  void follow(Path path) {
    const std::uint32_t other =
        ready_.empty() ? std::numeric_limits<std::uint32_t>::max() : ready_.back().at;
    const std::uint32_t first = path.at;
    for (; path.at != other; ++path.at) {
      const Instruction& instruction = code_[path.at];
      LaneMask lanes = path.lanes;
      if (instruction.guard != kZero) {
        const LaneMask set = lanes_where(instruction.guard, lanes);
        lanes = instruction.guard_value ? set : lanes & ~set;
        if (lanes == 0) continue;
      }
      if (instruction.flow == Flow::next) {
        instruction.execute(instruction, warp_, lanes);
        continue;
      }
      count(path.at + 1 - first, path.lanes);
      make_ready({path.at + 1, path.lanes & ~lanes});
      return steer(instruction, {path.at, lanes});
    }
    count(path.at - first, path.lanes);
    make_ready(path);
  }

  void count(std::uint64_t instructions, LaneMask lanes) {
    instructions_ += instructions;
    warp_.block->cost.add({.warp_instructions = instructions,
                           .lane_instructions = instructions * std::popcount(lanes),
                           .longest_warp = instructions_});
  }

  void steer(const Instruction& instruction, Path path) {
    if (instruction.flow == Flow::branch) return make_ready({instruction.target, path.lanes});
    if (instruction.flow == Flow::exit) {
      live_ &= ~path.lanes;  // No one waits for these any more.
      for (const Path waiting : std::exchange(waiting_, {})) make_ready(waiting);
    } else if (instruction.flow == Flow::block_barrier) {
      at_barrier_.push_back(path);
      warp_.block->arrived += std::popcount(path.lanes);
      if (instruction.execute == nullptr) return;
      warp_.block->arrived_true += std::popcount(lanes_where(instruction.operands[2], path.lanes));
    } else {
      meet(instruction, path);
    }
  }

  /// Lanes meet at the same collective instruction, or at any of the warp's barriers.
  void meet(const Instruction& instruction, Path path) {
    waiting_.push_back(path);
    const auto elsewhere = [&](Path other) {
      return instruction.flow == Flow::collective ? other.at != path.at
                                                  : code_[other.at].flow != Flow::warp_barrier;
    };
    const std::span<Path> here(std::partition(waiting_.begin(), waiting_.end(), elsewhere),
                               waiting_.end());
    LaneMask present = 0;
    LaneMask members = 0;
    for (const Path other : here) {
      const Lanes& masks = warp_.operand(code_[other.at], code_[other.at].operand_count - 1);
      present |= other.lanes;
      for_each_lane(other.lanes, [&](int lane) { members |= masks[lane]; });
    }
    if ((members & live_ & ~present) != 0) return;
    if (instruction.execute != nullptr) instruction.execute(instruction, warp_, present);
    if (instruction.flow == Flow::warp_barrier && warp_.block->races != nullptr) {
      for (const Path other : here) order_lanes(other);
    }
    for (const Path other : here) make_ready({other.at + 1, other.lanes});
    waiting_.resize(waiting_.size() - here.size());
  }

  void order_lanes(Path at_warp_barrier) const {
    const Lanes& members = warp_.operand(code_[at_warp_barrier.at], 0);
    for_each_lane(at_warp_barrier.lanes, [&](int lane) {
      warp_.block->races->order.pass_warp_barrier(warp_.registers[kThreadIndex][lane],
                                                  members[lane]);
    });
  }

  Warp warp_;
  std::span<const Instruction> code_;
  LaneMask live_ = 0;
  std::uint64_t instructions_ = 0;  ///< Since the block started.
  std::vector<Path> ready_, waiting_, at_barrier_;
};

void set_constants(const Kernel& kernel, Lanes* registers, std::uint32_t first_thread,
                   std::uint32_t blocks, std::uint32_t threads) {
  for (const auto& [number, value] : kernel.constants) registers[number].fill(value);
  registers[kZero].fill(0);
  registers[kOne].fill(1);
  registers[kBlockSize].fill(threads);
  registers[kGridSize].fill(blocks);
  for (int lane = 0; lane < kWarpSize; ++lane) {
    const LaneMask own = LaneMask{1} << lane;
    registers[kThreadIndex][lane] = first_thread + lane;
    registers[kLane][lane] = lane;
    registers[kLanesBelow][lane] = own - 1;
    registers[kLanesUpTo][lane] = own | (own - 1);
    registers[kLanesFrom][lane] = ~(own - 1);
    registers[kLanesAbove][lane] = ~(own | (own - 1));
  }
}

/// Without a race check it rises, since a block of CUB's scans waits for those before it.
std::vector<std::uint32_t> order_of(std::uint32_t count, RaceCheck* races) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (races != nullptr) std::ranges::shuffle(order, races->random);
  return order;
}

}  // namespace

Cost run_grid(Block block, std::uint32_t blocks, std::uint32_t threads) {
  // Kept between launches, so a register starts with whatever it last held, as on a GPU.
  static auto& registers = *new std::vector<Lanes>;
  const std::size_t warp_count = (threads + kWarpSize - 1) / kWarpSize;
  registers.resize(std::max(registers.size(), warp_count * block.kernel.registers));
  std::vector<WarpRun> warps;
  for (std::uint32_t first = 0; first < threads; first += kWarpSize) {
    Lanes* own = &registers[warps.size() * block.kernel.registers];
    set_constants(block.kernel, own, first, blocks, threads);
    warps.emplace_back(block, own);
  }
  RaceCheck* const races = block.races;
  if (races != nullptr) races->order.start_launch();
  for (const std::uint32_t index : order_of(blocks, races)) {
    if (races != nullptr) races->order.start_block();
    std::ranges::fill(block.shared, kRubbish);
    for (std::uint32_t warp = 0; warp < warp_count; ++warp) {
      const std::uint32_t lanes = std::min<std::uint32_t>(threads - warp * kWarpSize, kWarpSize);
      warps[warp].start(index, ~LaneMask{0} >> (kWarpSize - lanes));
    }
    do {
      block.arrived = block.arrived_true = 0;
      for (const std::uint32_t warp : order_of(warp_count, races)) warps[warp].run();
      if (races != nullptr) races->order.pass_block_barrier();
      for (WarpRun& warp : warps) warp.pass_barrier();
    } while (block.arrived > 0);
  }
  return block.cost;
}

}  // namespace calsweep::emulator
