// Finds the total of a resolved forecast in a slice. Cells are numbered through the whole batch.
#pragma once

#include <cstdint>

#include "core/forecast_key.hpp"

namespace calsweep::engine {

struct CellMap {
  struct Slice {
    std::uint32_t first_step;
    std::uint32_t step_bits;
    std::uint32_t end_total;
  };

  const Slice* slices = nullptr;
  const std::uint32_t* first_cell_of_step = nullptr;  ///< An index over equal steps of the axis.
  const Tick* last_ticks = nullptr;
  const std::uint32_t* slice_of_cell = nullptr;
  std::uint32_t totals = 0;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t total_of(std::uint32_t slice,
                                                            ForecastKey key) const {
    return total_in(slices[slice], key);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t total_in(const Slice& slice,
                                                            ForecastKey key) const {
    const Tick tick = tick_of(key);
    const std::uint32_t* step = first_cell_of_step + slice.first_step + (tick >> slice.step_bits);
    std::uint32_t cell = step[0];
    for (std::uint32_t size = step[1] - cell; size > 2; size -= size / 2) {
      cell += last_ticks[cell + size / 2 - 1] < tick ? size / 2 : 0;
    }
    // Most steps hold at most two cells' ends, and then no branch is guessed wrong.
    cell += last_ticks[cell] < tick ? 1 : 0;
    cell += last_ticks[cell] < tick ? 1 : 0;
    return 2 * cell + (key & 1U);
  }
};

}  // namespace calsweep::engine
