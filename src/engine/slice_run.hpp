// Takes the slices from stored rows to tables, in batches that fit the memory.
#pragma once

#include "binning/slice_bins.hpp"
#include "calsweep/analyze.hpp"
#include "store/stored_rows.hpp"
#include "work/checkpoint.hpp"

namespace calsweep {

/// Sets `rules.common` on the way. Returns whether any slice was resampled in pooled strata.
bool run_slices(const StoredRows& rows, RuleSet& rules, const Plan& plan, const TableSink& sink,
                Checkpoint& checkpoint, Workspace& work);

}  // namespace calsweep
