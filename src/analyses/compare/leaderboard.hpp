// Ranks the sides of a comparison by their matched Brier scores. docs/methods.md has the method.
#pragma once

#include "analyses/compare/pair_estimates.hpp"
#include "core/result_rows.hpp"

namespace calsweep::analyses {

/// The best first. Sides that cannot be placed come last, with the rank 0.
std::vector<LeaderboardRow> leaderboard_rows(const ComparedSlice& slice,
                                             std::span<const PairFigures> pairs,
                                             const slicing::SliceCatalog& catalog,
                                             double confidence);

}  // namespace calsweep::analyses
