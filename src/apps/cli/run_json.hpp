// run.json: all that is needed to repeat a run and to judge it.
#pragma once

#include <string>

#include "apps/cli/analysis_run.hpp"

namespace calsweep::apps {

inline constexpr int kRunFormatVersion = 1;

std::string run_json(const AnalysisRequest& request, const RunRecord& record, double seconds);

}  // namespace calsweep::apps
