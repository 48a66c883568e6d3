// Which of a node's cards a rank takes.
#pragma once

#include "kernels/backend.hpp"

namespace calsweep::pipeline {

/// The cards are dealt out to the node's ranks. A rank takes the freest of its own, or if none can
/// be used, of the others. Throws GpuError if no card can. The survey must have found one.
kernels::Gpu freest_gpu(const kernels::GpuSurvey& survey, int local_rank, int local_size);

}  // namespace calsweep::pipeline
