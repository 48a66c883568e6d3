// Paired comparisons between the values of a column, on the clusters that both sides forecast.
#pragma once

#include <span>
#include <vector>

#include "bootstrap/replicates.hpp"
#include "stats/rows.hpp"
#include "work/checkpoint.hpp"

namespace calsweep {

/// The rows of each slice, whose clusters have been laid out.
std::vector<std::vector<ComparisonRow>> compare_sides(const StoredRows& rows,
                                                      std::span<const SliceWork> slices,
                                                      const Plan& plan, Resampler& resampler,
                                                      Checkpoint& checkpoint, Workspace& work);

}  // namespace calsweep
