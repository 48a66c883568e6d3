// The options that a table seems to need. They are shown to the user, and never applied unasked.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/inspect/readings.hpp"
#include "calsweep/plan.hpp"

namespace calsweep::apps {

struct Suggestion {
  std::optional<Plan> plan = {};       ///< Only where names and values leave no doubt.
  std::vector<Reading> readings = {};  ///< Otherwise, those among which the user must choose.
  std::vector<std::string> notes = {};
};

/// The tables are those of one file.
Suggestion suggest(std::span<const TableSummary> tables, const Plan& given);

/// The archive's column whose labels the other table has once each, or the empty text.
std::string join_key(const TableSummary& archive, const TableSummary& questions);

}  // namespace calsweep::apps
