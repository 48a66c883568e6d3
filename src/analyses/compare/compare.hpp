// Paired comparisons between the values of a column, on the clusters that both sides forecast.
#pragma once

#include <span>
#include <vector>

#include "core/result_rows.hpp"
#include "engine/bootstrap/replicates.hpp"
#include "runtime/checkpoint.hpp"

namespace calsweep::analyses {

/// The rows of each slice, whose clusters have been laid out.
std::vector<std::vector<ComparisonRow>> compare_sides(
    const engine::StoredRows& rows, std::span<const engine::SliceWork> slices, const Plan& plan,
    kernels::Resampler& resampler, runtime::Checkpoint& checkpoint, engine::Workspace& work);

}  // namespace calsweep::analyses
