#include "engine/clusters/cells.hpp"

#include <algorithm>
#include <bit>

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

CellMap Cells::on(kernels::Inputs& inputs) const {
  return {inputs(slices_), inputs(first_cell_of_step_), inputs(last_ticks_), inputs(slice_of_cell_),
          totals()};
}

}  // namespace calsweep::engine
