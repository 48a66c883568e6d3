// The findings that need only one slice and no test of gaps.
#pragma once

#include <vector>

#include "analyses/findings/finding.hpp"
#include "analyses/reliability/figures.hpp"
#include "calsweep/plan.hpp"
#include "engine/bootstrap/evidence.hpp"

namespace calsweep::analyses {

std::vector<Finding> support_findings(const Plan& plan, const SliceFigures& figures,
                                      const engine::SliceEvidence& evidence);

}  // namespace calsweep::analyses
