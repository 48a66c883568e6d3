// A slice's rows in the table of comparisons.
#pragma once

#include "analyses/compare/pair_estimates.hpp"
#include "core/result_rows.hpp"

namespace calsweep::analyses {

/// A row for each pair and measure, with P-values adjusted for the number of pairs.
std::vector<ComparisonRow> comparison_rows(const ComparedSlice& slice,
                                           std::span<const PairFigures> pairs,
                                           const slicing::SliceCatalog& catalog, double confidence);

}  // namespace calsweep::analyses
