// run.json: all that is needed to repeat a run and to judge it.
#pragma once

#include <string>

#include "cli/analysis_run.hpp"

namespace calsweep {

inline constexpr int kRunFormatVersion = 1;

/// Which bin gets a forecast that lies on an edge, in words.
std::string boundary_policy(const Plan& plan);
std::string rounding_policy(const InputPlan& input);

std::string run_json(const AnalysisRequest& request, const RunRecord& record, double seconds);

}  // namespace calsweep
