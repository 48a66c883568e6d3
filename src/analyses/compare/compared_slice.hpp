// A slice's sides, and the cells in which their matched residuals are summed.
#pragma once

#include <cstdint>
#include <vector>

#include "analyses/compare/side_table.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

/// The catalog's sides that have forecasts in its slice of that index.
std::vector<std::uint32_t> sides_of(const engine::StoredRows& rows, std::size_t slice);

/// The most that a slice's comparison adds to the totals of both rounds, and to the tables.
std::uint64_t comparison_bytes(std::uint64_t sides, std::uint64_t cells, std::uint64_t bins);

struct ComparedSlice {
  ComparedSlice(const engine::ResampledSlice& resampled, const engine::StoredRows& rows);

  const engine::ResampledSlice& slice;
  std::vector<std::uint32_t> sides;
  /// The cells are what all rules' edges cut together.
  std::vector<Tick> last_ticks;
  /// For each rule, the primary first: the cell after each bin that is not empty.
  std::vector<std::vector<std::uint32_t>> bin_ends;
  PairSlice layout = {};
};

}  // namespace calsweep::analyses
