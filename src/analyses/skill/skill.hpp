// The forecasts against a baseline, row by row. docs/methods.md has the formulas.
#pragma once

#include <span>

#include "core/result_rows.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

/// Each slice gets a row for the Brier score, and then one for the log score. The slices follow one
/// another in the catalog. Every rank calls this.
Rows<SkillRow> skill_against_baseline(const engine::StoredRows& rows,
                                      std::span<const engine::ResampledSlice> slices,
                                      const Plan& plan, engine::Workspace& work);

}  // namespace calsweep::analyses
