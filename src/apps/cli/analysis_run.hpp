// One run of `analyze`: the engine's tables go to a result folder and a summary on the terminal.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "calsweep/analyze.hpp"
#include "core/table_piece.hpp"
#include "plan/lock.hpp"
#include "plan/settings.hpp"

namespace calsweep::apps {

struct AnalysisRequest {
  std::vector<std::filesystem::path> files;
  plan::Instructions instructions;
  std::optional<plan::Lock> lock;
};

/// With no callbacks. Throws InputError.
Resources resources_of(const plan::Instructions& instructions);

using Engine = std::function<RunRecord(const Resources&, const RowSink&)>;

RunRecord run_analysis(const AnalysisRequest& request, const Engine& engine);

/// Throws ConditionMet if any slice met --fail-if.
void enforce_fail_if(const RunRecord& record);

}  // namespace calsweep::apps
