// An InputPlan's options, checked and parsed.
#pragma once

#include <optional>
#include <string>

#include "calsweep/plan.hpp"
#include "core/cell_text.hpp"
#include "input/source/outcomes.hpp"
#include "input/source/scale.hpp"
#include "input/source/time_scale.hpp"
#include "input/source/time_text.hpp"

namespace calsweep::input {

enum class Ragged { refuse, pad, skip };
enum class Classes { none, top, each };

struct InputSettings {
  /// Throws InputError if an option is wrong.
  explicit InputSettings(const InputPlan& given);

  InputPlan plan;
  bool skip_invalid;
  bool unmatched_are_open;
  bool fill_unwritten;
  DateOrder date_order;
  DecimalMark mark;
  OutcomeLabels outcomes;
  std::optional<TimeScale> time_scale;
  bool packed_dates;  ///< Times are numbers such as 20250421 or 202504210930.
  char delimiter;     ///< '\0' if it is not given.
  Ragged ragged;
  Classes classes;
  Scale scale, baseline_scale;
  /// One dimension of the forecasts' array holds classes or an ensemble's members.
  bool reads_lists = classes != Classes::none;
  std::uint64_t memory = 0;  ///< --memory, or 0 if it is not given.
};

}  // namespace calsweep::input
