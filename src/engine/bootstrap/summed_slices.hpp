// Finds the slices of a batch whose totals are sums of other slices' totals.
#pragma once

#include <span>

#include "engine/bootstrap/layout.hpp"
#include "kernels/shared/entries.hpp"
#include "slicing/slices.hpp"

namespace calsweep::engine {

/// A slice is summed if smaller ones make it up and share its cells. They do if it has a cell for
/// each probability, and rows have no weights, which each slice scales in its own way.
kernels::TotalSums total_sums(std::span<const slicing::Slice> slices,
                              std::span<const SliceBins> bins,
                              std::span<const SliceLayout> layouts);

}  // namespace calsweep::engine
