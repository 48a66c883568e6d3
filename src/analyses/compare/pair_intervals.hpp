// A pair's intervals and P-values, from the second pass. docs/methods.md has the formulas.
#pragma once

#include "analyses/compare/pair_estimates.hpp"
#include "core/distributions.hpp"

namespace calsweep::analyses {

/// Leaves them empty if the sides share too few clusters.
void add_intervals(const PairEstimates& estimates, std::span<const std::uint64_t> spreads,
                   const Level& level, PairFigures& figures);

}  // namespace calsweep::analyses
