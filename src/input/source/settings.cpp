#include "input/source/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "calsweep/error.hpp"
#include "input/source/column.hpp"

namespace calsweep::input {
namespace {

/// The place of the value among the choices, from 1, or 0 if it is empty.
int choose(std::string_view option, std::string_view value,
           std::initializer_list<std::string_view> choices) {
  if (value.empty()) return 0;
  const auto* found = std::ranges::find(choices, value);
  if (found != choices.end()) return static_cast<int>(found - choices.begin()) + 1;
  throw InputError(fmt::format("--{} is {}, but must be one of: {}.", option, in_quotes(value),
                               fmt::join(choices.begin(), choices.end(), ", ")));
}

char delimiter_of(std::string_view given) {
  if (given.empty()) return '\0';
  if (given == "tab" || given == "\\t") return '\t';
  if (given == "space") return ' ';
  if (given.size() == 1 && given.find_first_of("\"\r\n") == std::string_view::npos) return given[0];
  throw InputError(
      fmt::format("--delimiter is {}, but must be one character, tab or space.", in_quotes(given)));
}

}  // namespace

InputSettings::InputSettings(const InputPlan& given)
    : plan(given),
      skip_invalid(choose("invalid", given.invalid, {"refuse", "skip"}) == 2),
      unmatched_are_open(choose("unmatched", given.unmatched, {"refuse", "open"}) == 2),
      fill_unwritten(choose("unwritten", given.unwritten, {"refuse", "fill"}) == 2),
      date_order(DateOrder{choose("date-order", given.date_order, {"dmy", "mdy", "ymd"})}),
      mark(DecimalMark{choose("decimal-mark", given.decimal_mark, {"point", "comma"})}),
      outcomes(given.outcomes),
      time_scale(parse_time_scale(given.time_unit)),
      packed_dates(given.time_unit.size() >= 8 &&
                   std::string_view("yyyymmddhhmmss").starts_with(given.time_unit)),
      delimiter(delimiter_of(given.delimiter)),
      ragged(Ragged{std::max(1, choose("ragged", given.ragged, {"refuse", "pad", "skip"})) - 1}),
      classes(Classes{choose("classes", given.classes, {"top", "each"})}),
      scale(scale_of(given)),
      baseline_scale(baseline_scale_of(given)) {
  if (classes == Classes::none && !plan.class_names.empty())
    throw InputError("--class-names needs --classes top or --classes each.");
  if (!plan.events.empty() && plan.count.empty())
    throw InputError("--events needs --count, the column of how many forecasts a row stands for.");
  if (!plan.events.empty() && (classes != Classes::none || !plan.outcomes.empty())) {
    throw InputError(
        "--events counts the forecasts that came true. Leave out --classes and --outcomes.");
  }
  if (classes != Classes::none && !plan.outcomes.empty()) {
    throw InputError("Under --classes the outcome names a class. Leave out --outcomes.");
  }
  if (plan.header_line < 0) {
    throw InputError(fmt::format("--header-line is {}, but lines count from 1.", plan.header_line));
  }
  if (plan.decimals < 0 || plan.decimals > 9) {
    throw InputError(fmt::format("--decimals is {}, but must be from 0 to 9.", plan.decimals));
  }
  if (!plan.time_unit.empty() && !time_scale && !packed_dates) {
    throw InputError(fmt::format(
        "--time-unit is {}, but must be s, ms, us, ns, yyyymmdd, excel, matlab, or like "
        "'days since 2000-01-01'.",
        in_quotes(plan.time_unit)));
  }
}

}  // namespace calsweep::input
