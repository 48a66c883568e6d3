// The options that a table seems to need. They are shown to the user, and never applied unasked.
// Where a wrong guess would swap or invert the meaning, there is no guess: the rivals are named.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "apps/inspect/table_summary.hpp"
#include "calsweep/plan.hpp"

namespace calsweep::apps {

struct Suggestion {
  Plan plan;  ///< The given one, with the columns and options that look right.
  std::vector<std::string> notes = {};
  bool is_complete = false;  ///< Else the notes say what the user must choose.
  bool has_times = false;
};

/// For the table that fits best.
Suggestion suggest(std::span<const TableSummary> tables, const Plan& given);

bool has_forecasts(const TableSummary& table);

/// The archive's column whose labels the other table has once each, or the empty text.
std::string join_key(const TableSummary& archive, const TableSummary& questions);

}  // namespace calsweep::apps
