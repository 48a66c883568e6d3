#include "slicing/deadlines.hpp"

#include <fmt/core.h>

#include "calsweep/error.hpp"
#include "input/source/column.hpp"
#include "input/source/settings.hpp"

namespace calsweep::slicing {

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

void hold_back(input::RowChunk& chunk, std::size_t deadline_column, Time as_of) {
  chunk.not_due.clear();
  const std::vector<Time>& deadlines = chunk.times[deadline_column];
  for (std::size_t row = 0; row < chunk.keys.size(); ++row) {
    ForecastKey& key = chunk.keys[row];
    if (!is_resolved(key) || (deadlines[row] != kNoTime && deadlines[row] <= as_of)) continue;
    key = forecast_key(tick_of(key), Outcome::unresolved);
    chunk.not_due.push_back(row);
  }
}

}  // namespace calsweep::slicing
