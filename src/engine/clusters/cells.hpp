// The cells of a batch's slices.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/clusters/cell_map.hpp"
#include "kernels/backend.hpp"

namespace calsweep::engine {

class Cells {
 public:
  /// Adds the batch's next slice, by the last tick of each cell. None of its rows may lie beyond
  /// them.
  void add_slice(std::span<const Tick> last_ticks);

  [[nodiscard]] std::uint32_t totals() const {
    return 2 * static_cast<std::uint32_t>(last_ticks_.size());
  }
  [[nodiscard]] std::uint32_t first_total(std::size_t slice) const {
    return slice == 0 ? 0 : slices_[slice - 1].end_total;
  }
  [[nodiscard]] CellMap on(kernels::Inputs& inputs) const;

 private:
  std::vector<CellMap::Slice> slices_;
  std::vector<std::uint32_t> first_cell_of_step_, slice_of_cell_;
  std::vector<Tick> last_ticks_;
};

}  // namespace calsweep::engine
