// Gathers what a slice's findings rest on.
#pragma once

#include "engine/bootstrap/evidence.hpp"
#include "engine/bootstrap/resample.hpp"

namespace calsweep::analyses {

/// The archive's own weights that are 1 in the profile's.
double given_weight_of_one(const engine::Profile& profile);

/// Weights are in units of `common_weight`, which is in the archive's own.
engine::SliceEvidence evidence_of(const engine::ResampledSlice& slice, double common_weight);

}  // namespace calsweep::analyses
