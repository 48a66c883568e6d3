// run.json: all that is needed to repeat a run and to judge it.
#pragma once

#include <string>

#include "apps/cli/analysis_run.hpp"

namespace calsweep::apps {

std::string run_json(const AnalysisRequest& request, const RunRecord& record, double seconds);

}  // namespace calsweep::apps
