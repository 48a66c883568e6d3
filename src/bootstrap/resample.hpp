// The bootstrap of a batch of slices, by cluster or by row.
#pragma once

#include <span>

#include "bootstrap/replicates.hpp"
#include "work/checkpoint.hpp"

namespace calsweep {

/// Given each slice's bins, fills in the rest.
void resample(const StoredRows& rows, std::span<SliceWork> slices, const Plan& plan,
              Resampler& resampler, Checkpoint& checkpoint, Workspace& work);

}  // namespace calsweep
