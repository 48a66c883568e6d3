// An InputPlan's options, checked and parsed.
#pragma once

#include <optional>
#include <string>

#include "archive/cell_text.hpp"
#include "archive/rows/outcomes.hpp"
#include "archive/time_scale.hpp"
#include "archive/time_text.hpp"
#include "calsweep/plan.hpp"

namespace calsweep {

enum class Ragged { refuse, pad, skip };

struct InputSettings {
  /// Throws InputError if an option is wrong.
  explicit InputSettings(const InputPlan& given);

  InputPlan plan;
  bool skip_invalid;
  bool fill_unwritten;
  DateOrder date_order;
  DecimalMark mark;
  OutcomeLabels outcomes;
  std::optional<TimeScale> time_scale;
  bool packed_dates;  ///< Times are numbers such as 20250421.
  char delimiter;     ///< '\0' if it is not given.
  Ragged ragged;
};

}  // namespace calsweep
