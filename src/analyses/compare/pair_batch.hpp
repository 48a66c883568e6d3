// Some slices' pairs of sides: where their sums are, and the passes that count them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/bootstrap/resample.hpp"
#include "kernels/shared/pair_counters.hpp"

namespace calsweep::analyses {

/// The memory that one worker needs for a slice of so many sides, cells and bins.
std::uint64_t comparison_bytes(const kernels::PairSlice& layout);

struct ComparedSlice {
  ComparedSlice(const engine::ResampledSlice& slice, const engine::StoredRows& rows);

  /// The counters of one worker, and what is made from them.
  [[nodiscard]] std::uint64_t bytes() const { return comparison_bytes(layout); }

  std::size_t index;                 ///< In the catalog.
  std::vector<std::uint32_t> sides;  ///< Those with forecasts here.
  /// The cells are what all rules' edges cut together.
  std::vector<Tick> last_ticks;
  /// For each rule, the primary first: the cell after each bin that is not empty.
  std::vector<std::vector<std::uint32_t>> bin_ends;
  bool fixed_edges;  ///< False if the primary's were chosen from the outcomes.
  bool weighted;
  kernels::PairSlice layout = {};
};

class PairBatch {
 public:
  /// Every rank has `memory` bytes for it. It sets the slices' layouts.
  PairBatch(const engine::StoredRows& rows, std::span<ComparedSlice> slices, bool by_day,
            std::uint64_t memory, engine::Workspace& work);

  /// Both give the counters summed over the threads and the ranks.
  std::vector<std::uint64_t> count_totals();
  std::vector<std::uint64_t> count_spreads(const std::vector<kernels::PairCentre>& centres,
                                           const std::vector<std::int8_t>& signs);

 private:
  [[nodiscard]] int workers_in(std::uint64_t memory, std::span<const ComparedSlice> slices) const;
  std::vector<std::uint64_t> count(const kernels::PairPass& pass, std::uint64_t counters);

  engine::Workspace& work_;
  std::vector<slicing::Slice> slices_;
  engine::Batch batch_;
  int workers_;
  engine::Cells cells_;
  std::vector<kernels::PairSlice> layouts_;
  std::vector<std::uint8_t> numbers_of_sides_;
  std::vector<std::uint32_t> bin_of_cell_;
  std::unique_ptr<kernels::Inputs> inputs_;
  kernels::CellMap cell_map_;
  kernels::PairPass pass_;
};

}  // namespace calsweep::analyses
