#include "apps/simulate/validation.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "calsweep/error.hpp"
#include "core/printable.hpp"

namespace calsweep::apps {
namespace {

template <class Number>
void require_within(std::string_view option, Number value, std::type_identity_t<Number> low,
                    std::type_identity_t<Number> high) {
  if (value >= low && value <= high) return;
  throw InputError(
      fmt::format("--{} is {}: give a value from {} to {}.", option, value, low, high));
}

void require_each_within(std::string_view option, const std::vector<double>& values, int models,
                         double low, double high) {
  if (values.empty() || std::ssize(values) > models) {
    throw InputError(fmt::format("--{} has {} values: give one, or one for each of the {} models.",
                                 option, values.size(), models));
  }
  for (const double value : values) require_within(option, value, low, high);
}

void validate_paths(int days, const Simulation& settings) {
  require_within("days", days, 1, 36'500);
  // Each question takes eight bytes of memory.
  require_within("questions", settings.questions.value_or(1), 1, 100'000'000);
  require_within("not-due", settings.not_due.value_or(0), 0, 1);
}

void validate_rows(const Simulation& settings) {
  require_within("rows", settings.rows, 1, kMostSimulatedRows);
  require_within("questions", settings.questions.value_or(0), 0, settings.rows);
  if (!settings.not_due) return;
  throw InputError("--not-due needs deadlines: add --days, or use --unresolved instead.");
}

}  // namespace

Simulation validated(Simulation settings) {
  if (settings.days) {
    validate_paths(*settings.days, settings);
  } else {
    validate_rows(settings);
  }
  require_within("models", settings.models, 1, 100'000);
  require_within("months", settings.months, 1, 1200);
  require_within("decimals", settings.decimals.value_or(1), 1, 9);
  require_within("base-rate", settings.base_rate, 1e-6, 1 - 1e-6);
  require_within("disagreement", settings.disagreement, 0, 1);
  require_each_within("slope", settings.slope, settings.models, 0.01, 100);
  require_each_within("shift", settings.shift, settings.models, -20, 20);
  require_each_within("margin", settings.margin, settings.models, 0, 0.5);
  require_within("regime-shift", settings.regime_shift, -20, 20);
  require_within("regime-month", settings.regime_month, 1, settings.months);
  require_within("unresolved", settings.unresolved, 0, 1);
  return settings;
}

std::chrono::year_month_day parse_start(const std::string& text) {
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  char rest = 0;
  const bool read = std::sscanf(text.c_str(), "%4d-%2u-%2u%c", &year, &month, &day, &rest) == 3;
  const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
  if (read && date.ok() && year >= 1000) return date;
  throw InputError(
      fmt::format("--start is '{}': give a date such as 2025-01-01.", printable(text)));
}

}  // namespace calsweep::apps
