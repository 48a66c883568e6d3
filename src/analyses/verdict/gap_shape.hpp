// Names a gap that the verdict's test has found.
#pragma once

#include "analyses/verdict/calibration_test.hpp"
#include "analyses/verdict/verdict_findings.hpp"

namespace calsweep::analyses {

Miscalibration gap_shape(const Contrast& strongest, const Variances& variances, const SliceRow& row,
                         const Plan& plan);

}  // namespace calsweep::analyses
