// The ways in which a table's columns could be a forecast and its outcome.
#pragma once

#include <string>
#include <vector>

#include "apps/inspect/column_clues.hpp"
#include "calsweep/plan.hpp"

namespace calsweep::apps {

struct Reading {
  InputPlan input;      ///< The given one, with the options that read the table so.
  std::string meaning;  ///< In words.
  /// Whether the columns' names and values both say so. Of several such readings, none is sure.
  bool is_evident = false;
  double direction = 0;  ///< Of the forecasts with the outcomes, where that can be told.
  std::string weight = {};
};

/// The likeliest first. What the user has named is kept.
std::vector<Reading> readings_of(const Columns& columns, const InputPlan& given);

}  // namespace calsweep::apps
