#include "slicing/deadlines.hpp"

#include <fmt/core.h>

#include "calsweep/error.hpp"
#include "input/source/column.hpp"
#include "input/source/settings.hpp"

namespace calsweep::slicing {

bool has_plain_times(const InputPlan& input, std::span<const input::ListedColumn> columns) {
  const input::ListedColumn* time = input::listed_column(columns, input.time);
  return time != nullptr && time->readable_as_time && time->fits_forecasts;
}

Plan with_settled_deadline(Plan plan, std::span<const input::ListedColumn> columns) {
  if (plan.deadline == "none") {
    plan.deadline.clear();
  } else if (plan.deadline.empty() && input::listed_column(columns, "deadline") != nullptr) {
    plan.deadline = "deadline";
  }
  return plan;
}

std::optional<Time> given_as_of(const Plan& plan) {
  if (plan.as_of.empty()) return std::nullopt;
  if (plan.deadline.empty()) {
    throw InputError("--as-of needs --deadline, the column of each question's scheduled end.");
  }
  const auto time =
      input::parse_time(trimmed(plan.as_of), input::InputSettings(plan.input).date_order);
  if (time) return time;
  throw InputError(
      fmt::format("--as-of is {}, which is no date. Write one as 2025-04-01 or "
                  "2025-04-01T09:30Z.",
                  input::in_quotes(plan.as_of)));
}

void hold_back(input::RowChunk& chunk, std::span<const Time> deadlines, std::span<const Time> times,
               Time as_of) {
  for (auto* rows : {&chunk.not_due, &chunk.late, &chunk.overdue}) rows->clear();
  for (std::size_t row = 0; row < chunk.keys.size(); ++row) {
    ForecastKey& key = chunk.keys[row];
    if (!is_forecast(key)) continue;
    const Time deadline = deadlines[row];
    const bool is_due = deadline != kNoTime && deadline <= as_of;
    // A deadline with no time of day ends with that day.
    const bool is_late = !times.empty() && deadline != kNoTime && times[row] > deadline &&
                         (deadline % kTimeInDay != 0 || times[row] >= deadline + kTimeInDay);
    if (!is_late && is_due == is_resolved(key)) continue;
    (is_late ? chunk.late : is_due ? chunk.overdue : chunk.not_due).push_back(row);
    key = forecast_key(tick_of(key), Outcome::unresolved);
  }
}

}  // namespace calsweep::slicing
