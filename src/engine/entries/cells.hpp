// The cells of a batch's slices, and passes over the entries that they make.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/store/batch.hpp"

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
  [[nodiscard]] kernels::CellMap on(kernels::Inputs& inputs) const;

 private:
  std::vector<kernels::CellMap::Slice> slices_;
  std::vector<std::uint32_t> first_cell_of_step_, slice_of_cell_;
  std::vector<Tick> last_ticks_;
};

/// Takes a shard's entries while they are on the device.
using EntryTask = std::function<void(const kernels::Entries&, int worker)>;

/// Runs the pass on every cluster, and returns its counters summed over the threads and the ranks.
/// They are valid until the next pass. Clusters have times if the pass needs them and rows have
/// any.
std::span<std::uint64_t> count_entries(const Batch& batch, const Cells& cells,
                                       const kernels::EntryPass& pass, Workspace& work,
                                       const EntryTask& also = {});

}  // namespace calsweep::engine
