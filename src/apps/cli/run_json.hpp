// run.json: all that is needed to repeat a run and to judge it.
#pragma once

#include <string>

#include "apps/cli/analysis_run.hpp"
#include "results/report/report.hpp"
#include "results/summary/summary.hpp"

namespace calsweep::apps {

/// What a finished run says beside its tables.
struct RunAccount {
  RunRecord record;
  std::string summary;              ///< The terminal's text.
  results::report::RunNotes notes;  ///< With the text of run.json.
};

RunAccount account_of(const AnalysisRequest& request, const results::Summary& summary,
                      const RunRecord& record, double seconds);

}  // namespace calsweep::apps
