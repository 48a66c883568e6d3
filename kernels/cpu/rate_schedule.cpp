#include "kernels/cpu/rate_schedule.hpp"

#include <utility>

namespace calsweep::kernels {

RateSchedule::RateSchedule(const SweepPlan& plan, const Panel& panel) : cuts(panel.cuts.size) {
  const auto for_each_reported = [&](const auto& visit) {
    for (std::uint32_t number = panel.spans.first; number < panel.spans.end(); ++number) {
      if (plan.spans[number].reported != 0) visit(number, plan.spans[number]);
    }
  };
  // A counting sort by the spans' ends.
  std::vector<std::uint32_t> open_spans(cuts.size());
  for_each_reported([&](std::uint32_t, const Span& span) {
    ++open_spans[span.from];
    ++cuts[span.to].end_step;
  });
  std::uint32_t size = 0;
  for (AtCut& cut : cuts) size += std::exchange(cut.end_step, size);
  steps.resize(size);
  for_each_reported([&](std::uint32_t number, const Span& span) {
    steps[cuts[span.to].end_step++] = {number, kNoSlot, span.rarer, span.rarer_rate};
  });

  std::vector<std::uint32_t> free_slots;
  for (std::uint32_t cut = 0, step = 0; cut < cuts.size(); ++cut) {
    for (; step < cuts[cut].end_step; ++step) {
      const std::uint32_t from = plan.spans[steps[step].span].from;
      steps[step].from_slot = cuts[from].slot;
      if (--open_spans[from] == 0) free_slots.push_back(cuts[from].slot);
    }
    if (open_spans[cut] == 0) continue;
    if (free_slots.empty()) free_slots.push_back(slots++);
    cuts[cut].slot = free_slots.back();
    free_slots.pop_back();
  }
}

}  // namespace calsweep::kernels
