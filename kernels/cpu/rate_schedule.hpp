// The order in which a CPU thread measures a panel's rates: each span as the scan reaches its end.
// The counts at its start wait in a slot, which is used again once no span needs them. So a sweep
// holds at most one cut for each rule, and those stay in the cache.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/shared/sweep_plan.hpp"

namespace calsweep::kernels {

struct RateSchedule {
  static constexpr std::uint32_t kNoSlot = UINT32_MAX;

  struct Step {
    std::uint32_t span, from_slot, rarer;
    float rarer_rate;
  };
  struct AtCut {
    std::uint32_t end_step = 0;  ///< The steps before it are due.
    std::uint32_t slot = kNoSlot;
  };

  RateSchedule() = default;
  RateSchedule(const SweepPlan& plan, const Panel& panel);

  std::vector<Step> steps;
  std::vector<AtCut> cuts;
  std::uint32_t slots = 0;
};

}  // namespace calsweep::kernels
