// Which columns are the forecast and its outcome, and how to read them.
#pragma once

#include "apps/inspect/column_roles.hpp"
#include "apps/inspect/suggestion.hpp"

namespace calsweep::apps {

struct ForecastChoice {
  Columns forecasts;
  const ColumnSummary* outcome = nullptr;
};

/// Fills in the plan, or notes why not and leaves `is_complete` false.
ForecastChoice choose_forecasts(const Columns& columns, Suggestion& suggestion);

/// Null if there is none.
const ColumnSummary* column_named(const Columns& columns, std::string_view name);

}  // namespace calsweep::apps
