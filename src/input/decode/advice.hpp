// What to tell the user of a wrong or doubtful value. An option is advised only where it would give
// the right figures: leaving out the rows above 1, say, would bias them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "input/decode/audit.hpp"

namespace calsweep::input {

/// What is wrong, and how often.
std::string fault_text(const ColumnUse& use, const Fault& fault, const InputSettings& settings);

/// All that is known of a column's wrong values.
struct Symptoms {
  const ColumnUse& use;
  const ColumnFaults& faults;
  const Audit& audit;
  std::span<const AuditedFile> files;
  const InputSettings& settings;
};

/// These three are empty, or sentences that each start with a space.
std::string remedy_text(const Symptoms& symptoms);
std::string mark_advice(std::string_view value);
std::string time_advice(std::string_view value);

/// Of a label that looks like a gap, or a time that may have another unit.
std::string doubt_text(const ColumnUse& use, const Fault& fault, const InputSettings& settings);

/// Of an identifier that was stored as a rounded number.
std::string lost_digits_text(std::string_view label);

/// Whether the value, taken for a count of days, is a date in a spreadsheet or in MATLAB.
bool may_count_days(std::string_view value);

/// Whether the wrong values are a scale of their own, which --invalid skip must not leave out.
bool are_percents(const Symptoms& symptoms);

/// The options that put a formula in the column's place. In the formula, {0} is the column.
std::string derived_instead(const ColumnUse& use, std::string_view formula);

/// A column's name as an expression spells it.
std::string name_in_expression(std::string_view column);

}  // namespace calsweep::input
