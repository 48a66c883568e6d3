// Instructions that involve other threads: branches, barriers, votes and shuffles.
#include <algorithm>
#include <functional>

#include "fault.hpp"
#include "operations.hpp"
#include "warp.hpp"

namespace calsweep::emulator {
namespace {

enum class Shuffle { up, down, butterfly, index };

/// As the PTX manual defines shfl.sync. `Flagged` also says whether the source was in range.
template <Shuffle Mode, bool Flagged>
void shuffle(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  constexpr std::size_t kValue = Flagged ? 2 : 1;
  const Lanes values = warp.operand(instruction, kValue);
  for_each_lane(lanes, [&](int lane) {
    const auto by = value_of<int>(warp.operand(instruction, kValue + 1)[lane] & 31);
    const auto limits = value_of<int>(warp.operand(instruction, kValue + 2)[lane]);
    const int segment = limits >> 8 & 31;
    const int limit = (lane & segment) | (limits & 31 & ~segment);
    const int source = Mode == Shuffle::up          ? lane - by
                       : Mode == Shuffle::down      ? lane + by
                       : Mode == Shuffle::butterfly ? lane ^ by
                                                    : (lane & segment) | (by & ~segment);
    const bool in_range = Mode == Shuffle::up ? source >= limit : source <= limit;
    warp.operand(instruction, 0)[lane] = values[in_range ? source : lane];
    if (Flagged) warp.operand(instruction, 1)[lane] = in_range ? 1 : 0;
  });
}

template <Shuffle Mode>
void add_shuffle(Operations& table, const std::string& name) {
  table["shfl.sync." + name + ".b32"] = {shuffle<Mode, false>, Flow::collective};
  table["shfl.sync." + name + ".b32.flagged"] = {shuffle<Mode, true>, Flow::collective};
}

/// Gives each lane `Result(members that vote yes, members)`.
template <class Result>
void vote(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  LaneMask yes = 0;
  for_each_lane(lanes, [&](int lane) { yes |= (warp.operand(instruction, 1)[lane] & 1) << lane; });
  for_each_lane(lanes, [&](int lane) {
    const LaneMask members = warp.operand(instruction, 2)[lane] & lanes;
    warp.operand(instruction, 0)[lane] = Result()(yes & members, members);
  });
}

/// Gives each lane `Combine` folded over its members' values.
template <class Combine, class T = std::uint32_t, std::uint32_t Start = 0>
void reduce(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  const Lanes values = warp.operand(instruction, 1);
  for_each_lane(lanes, [&](int lane) {
    std::uint32_t result = Start;
    for_each_lane(warp.operand(instruction, 2)[lane] & lanes, [&](int other) {
      result = Combine()(result, value_of<T>(values[lane]), value_of<T>(values[other]), other);
    });
    warp.operand(instruction, 0)[lane] = result;
  });
}

/// Runs once every thread of the block has arrived.
template <class Result>
void barrier_result(const Instruction& instruction, Warp& warp, LaneMask lanes) {
  for_each_lane(lanes, [&](int lane) {
    warp.operand(instruction, 0)[lane] = Result()(warp.block->arrived_true, warp.block->arrived);
  });
}

}  // namespace

void add_cooperation(Operations& table) {
  using U32 = std::uint32_t;
  using Those = decltype([](U32 yes, U32) { return yes; });
  using Any = decltype([](U32 yes, U32) { return yes != 0; });
  using All = std::equal_to<U32>;
  using Sum = decltype([](U32 sum, U32, U32 other, int) { return sum + other; });
  using Least = decltype([](U32 least, U32, U32 other, int) { return std::min(least, other); });
  using Greatest = decltype([](U32 most, U32, U32 other, int) { return std::max(most, other); });
  using Union = decltype([](U32 bits, U32, U32 other, int) { return bits | other; });
  using Equal = decltype([](U32 equal, std::uint64_t own, std::uint64_t other, int lane) {
    return equal | (own == other ? 1U : 0U) << lane;
  });

  table["bra"] = table["bra.uni"] = {nullptr, Flow::branch};
  table["ret"] = table["exit"] = {nullptr, Flow::exit};
  table["trap"] = {[](const Instruction&, Warp& warp, LaneMask) {
    fault("a trap in {}", warp.block->kernel_name);
  }};
  table["bar.warp.sync"] = {nullptr, Flow::warp_barrier};
  table["bar.sync"] = table["barrier.sync"] = {nullptr, Flow::block_barrier};
  table["bar.red.popc.u32"] = {barrier_result<Those>, Flow::block_barrier};
  table["bar.red.or.pred"] = {barrier_result<Any>, Flow::block_barrier};
  table["bar.red.and.pred"] = {barrier_result<All>, Flow::block_barrier};
  table["vote.sync.ballot.b32"] = table["vote.ballot.sync.b32"] = {vote<Those>, Flow::collective};
  table["vote.sync.any.pred"] = {vote<Any>, Flow::collective};
  table["vote.sync.all.pred"] = {vote<All>, Flow::collective};
  table["redux.sync.add.s32"] = table["redux.sync.add.u32"] = {reduce<Sum>, Flow::collective};
  table["redux.sync.min.u32"] = {reduce<Least, U32, ~0U>, Flow::collective};
  table["redux.sync.max.u32"] = {reduce<Greatest>, Flow::collective};
  table["redux.sync.or.b32"] = {reduce<Union>, Flow::collective};
  table["match.any.sync.b32"] = {reduce<Equal>, Flow::collective};
  table["match.any.sync.b64"] = {reduce<Equal, std::uint64_t>, Flow::collective};
  table["activemask.b32"] = {[](const Instruction& instruction, Warp& warp, LaneMask lanes) {
    for_each_lane(lanes, [&](int lane) { warp.operand(instruction, 0)[lane] = lanes; });
  }};
  add_shuffle<Shuffle::up>(table, "up");
  add_shuffle<Shuffle::down>(table, "down");
  add_shuffle<Shuffle::butterfly>(table, "bfly");
  add_shuffle<Shuffle::index>(table, "idx");
}

}  // namespace calsweep::emulator
