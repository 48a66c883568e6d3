#include "pipeline/card_choice.hpp"

#include <algorithm>
#include <exception>
#include <optional>

namespace calsweep::pipeline {

kernels::Gpu freest_gpu(const kernels::GpuSurvey& survey, int local_rank, int local_size) {
  const auto cards = static_cast<int>(survey.names.size());
  const int hands = std::min(cards, local_size);
  std::optional<kernels::Gpu> best;
  std::exception_ptr first_failure;
  for (const bool wants_own : {true, false}) {
    for (int index = 0; index < cards; ++index) {
      if ((index % hands == local_rank % hands) != wants_own) continue;
      // To ask a card what is free takes a context on it, which costs time and stays until the
      // process ends. So a card is left alone if even all of its memory would be little more.
      if (best && best->memory >= survey.total_memory[index] / 10 * 9) continue;
      try {
        const kernels::Gpu gpu = kernels::open_gpu(index);
        if (!best || gpu.memory > best->memory) best = gpu;
      } catch (const kernels::GpuError&) {
        if (!first_failure) first_failure = std::current_exception();
      }
    }
    if (best) return *best;
  }
  std::rethrow_exception(first_failure);
}

}  // namespace calsweep::pipeline
