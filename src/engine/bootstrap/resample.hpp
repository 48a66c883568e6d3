// The bootstrap of a batch of slices, by cluster or by row.
#pragma once

#include <span>

#include "engine/bootstrap/replicates.hpp"
#include "runtime/checkpoint.hpp"

namespace calsweep::engine {

/// Given each slice's bins, fills in the rest.
void resample(const StoredRows& rows, std::span<SliceWork> slices, const Plan& plan,
              kernels::Resampler& resampler, runtime::Checkpoint& checkpoint, Workspace& work);

}  // namespace calsweep::engine
