#pragma once

#include <functional>

#include "apps/cli/analysis_run.hpp"
#include "apps/cli/program.hpp"

namespace calsweep::apps {

/// `run` is given the request once the plan, the options and the lock agree.
void add_analyze_command(CLI::App& program, const std::function<void(const AnalysisRequest&)>& run);
void add_analyze_command(CLI::App& program);

}  // namespace calsweep::apps
