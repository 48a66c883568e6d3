// Takes the slices from stored rows to tables, in batches that fit the memory.
#pragma once

#include "calsweep/analyze.hpp"
#include "core/table_piece.hpp"
#include "engine/binning/slice_bins.hpp"
#include "engine/store/stored_rows.hpp"
#include "runtime/checkpoint.hpp"

namespace calsweep::pipeline {

/// Sets `rules.common` on the way. Returns whether any slice was resampled in pooled strata.
bool run_slices(const engine::StoredRows& rows, engine::RuleSet& rules, const Plan& plan,
                const RowSink& sink, runtime::Checkpoint& checkpoint, engine::Workspace& work);

}  // namespace calsweep::pipeline
