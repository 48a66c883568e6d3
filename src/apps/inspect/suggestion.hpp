// The options that a file seems to need. They are shown to the user, and never applied unasked.
#pragma once

#include <span>

#include "apps/inspect/inspect.hpp"

namespace calsweep::apps {

/// Fills in the table, the columns and `--percent`, where the plan's own names are not found.
InputPlan suggest_plan(std::span<const TableSummary> tables, const InputPlan& given);

}  // namespace calsweep::apps
