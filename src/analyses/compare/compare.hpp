// Paired comparisons between the values of a column.
#pragma once

#include <span>

#include "core/result_rows.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

struct Comparisons {
  Rows<ComparisonRow> pairs;
  Rows<LeaderboardRow> leaderboard;
};

/// Every rank calls this. The slices follow one another in the catalog.
Comparisons compare_sides(const engine::StoredRows& rows,
                          std::span<const engine::ResampledSlice> slices, const Plan& plan,
                          runtime::Checkpoint& checkpoint, engine::Workspace& work);

}  // namespace calsweep::analyses
