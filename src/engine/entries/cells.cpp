#include "engine/entries/cells.hpp"

#include <algorithm>
#include <bit>

#include "runtime/parallel.hpp"

namespace calsweep::engine {

void Cells::add_slice(std::span<const Tick> last_ticks) {
  const auto first_step = static_cast<std::uint32_t>(first_cell_of_step_.size());
  const std::uint32_t step_bits =
      std::max(16, 30 - static_cast<int>(std::bit_width(last_ticks.size())));
  for (const Tick last : last_ticks) {
    first_cell_of_step_.resize(first_step + (last >> step_bits) + 1, last_ticks_.size());
    last_ticks_.push_back(last);
  }
  first_cell_of_step_.push_back(last_ticks_.size());
  slice_of_cell_.resize(last_ticks_.size(), slices_.size());
  slices_.push_back({first_step, step_bits, totals()});
}

kernels::CellMap Cells::on(kernels::Inputs& inputs) const {
  return {inputs(slices_), inputs(first_cell_of_step_), inputs(last_ticks_), inputs(slice_of_cell_),
          totals()};
}

std::span<std::uint64_t> count_entries(const Batch& batch, const Cells& cells,
                                       const kernels::EntryPass& pass, Workspace& work,
                                       const EntryTask& also) {
  const std::uint64_t counters = std::visit([](const auto& own) { return own.counters(); }, pass);
  const bool timed = std::visit([](const auto& own) { return own.needs_times(); }, pass);
  // No wave is being made, so the counters can have its share of the memory.
  const std::uint64_t bytes = counters * sizeof(std::uint64_t);
  work.budget.require_wave(bytes, "A sweep of so many bins");
  const auto workers =
      static_cast<int>(std::min<std::uint64_t>(work.sizes.workers, work.budget.wave / bytes));
  const auto inputs = work.backend.inputs();
  const kernels::CellMap map = cells.on(*inputs);
  runtime::parallel_for(workers, workers,
                        [&](std::size_t at, int) { work.workers[at]->clear_counters(counters); });
  batch.for_each_cluster_shard(
      workers, timed, [&](const kernels::Shard& shard, kernels::IndexRange, int at) {
        kernels::Worker& worker = *work.workers[at];
        const kernels::Entries entries = worker.collapse(shard, batch.slice_map(), map, timed);
        worker.count(pass, entries, map);
        if (also) also(entries, at);
      });
  const std::span<std::uint64_t> sums = work.workers[0]->counters(counters);
  for (int at = 1; at < workers; ++at) {
    std::ranges::transform(sums, work.workers[at]->counters(counters), sums.begin(), std::plus());
  }
  work.team.sum(sums);
  return sums;
}

}  // namespace calsweep::engine
