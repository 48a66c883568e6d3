#include "apps/inspect/suggestion.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/printable.hpp"

namespace calsweep::apps {
namespace {

bool is_question_column(const ColumnSummary& column) {
  return input::alike_names(column.name, "question") ||
         input::alike_names(column.name, "question_id");
}

/// Such a column says that the rows are no plain sample.
bool may_count_rows(const ColumnSummary& column) {
  const auto is_called = [&](std::string_view name) {
    return input::alike_names(column.name, name);
  };
  return column.range && column.distinct > 1 &&
         std::ranges::any_of(Words{"count", "n", "freq", "weight", "sample_weight"}, is_called);
}

/// The readings of a table whose rows may each stand for several forecasts.
std::vector<Reading> counted_readings(const ColumnSummary& counts, const InputPlan& plain) {
  const std::string name = input::in_quotes(counts.name);
  std::vector<Reading> readings = {
      {plain, "each row is one forecast"},
      {.input = plain, .meaning = name + " says how much each row counts", .weight = counts.name}};
  if (std::ranges::all_of(counts.numbers, [](double own) { return own == std::trunc(own); })) {
    readings.push_back({plain, "each row stands for as many forecasts as " + name + " says"});
    readings.back().input.count = counts.name;
  }
  return readings;
}

/// For a table with no outcomes, whose rows may count them.
std::vector<Reading> readings_of_events(const Columns& columns, InputPlan plan) {
  const Columns counts = those(columns, may_count_rows);
  const Columns events = those(columns, [](const ColumnSummary& column) {
    return column.range && has_word(column, {"events", "hits", "successes", "wins"});
  });
  if (counts.empty() || events.empty() || column_named(columns, plan.probability) == nullptr)
    return {};
  plan.count = counts[0]->name;
  plan.events = events[0]->name;
  return {{plan, fmt::format("{} of {} forecasts came true", input::in_quotes(plan.events),
                             input::in_quotes(plan.count))}};
}

/// These options cannot change what is scored.
void add_sure_options(const Columns& columns, Plan& plan) {
  const Columns prices = those(columns, [&](const ColumnSummary& column) {
    return is_price(column) && share_within(column, 0, 1) == 1 &&
           !input::alike_names(column.name, plan.input.probability);
  });
  const bool is_of_outcome = plan.input.classes.empty() && plan.input.derive.empty();
  if (prices.size() == 1 && plan.baseline.empty() && is_of_outcome &&
      !has_word(*prices[0], {"no", "final", "close", "closing", "settlement"})) {
    plan.baseline = prices[0]->name;
    if (plan.input.percent || plan.input.scale != "unit") plan.input.baseline_scale = "unit";
  }
  const Columns times = those(columns, [](const ColumnSummary& column) {
    return column.is_time && (has_word(column, {"made", "timestamp", "forecast"}) ||
                              input::alike_names(column.name, "date"));
  });
  if (times.size() == 1 && column_named(columns, plan.input.time) == nullptr &&
      column_named(columns, "deadline") == nullptr && plan.input.time == InputPlan().time) {
    plan.input.time = times[0]->name;
  }
}

/// Only the user knows whether these apply.
std::vector<std::string> options_to_mention(const Columns& columns, const Plan& plan) {
  std::vector<std::string> notes;
  for (const ColumnSummary* column : columns) {
    const auto mention = [&](std::string_view text) {
      notes.push_back(fmt::format(fmt::runtime(text), shell_word(column->name)));
    };
    if (column->distinct < 2) continue;
    if (column->is_time) {
      if (plan.deadline.empty() && column_named(columns, "deadline") == nullptr &&
          has_word(*column, {"deadline", "expiry", "expiration", "close", "end", "due"})) {
        mention(
            "If {0} is each question's scheduled end, add --deadline {0}, so that early "
            "resolutions do not pass for a bias.");
      }
    } else if (!column->range && column->distinct <= 256 && plan.by.empty() &&
               has_word(*column, {"model", "forecaster", "agent"})) {
      mention("For a verdict on each {0}, add --by {0}. To rank them, add --compare {0}.");
    } else if (column->range && plan.weight.empty() && has_word(*column, {"stake"})) {
      mention("If {0} was known when each forecast was made, --weight {0} weighs rows by it.");
    }
  }
  return notes;
}

}  // namespace

Suggestion suggest(std::span<const TableSummary> tables, const Plan& given) {
  Suggestion suggestion;
  const TableSummary* chosen = nullptr;
  const auto has_usual_name = [&](const TableSummary& table) {
    return column_named(readable_columns(table), given.input.probability) != nullptr;
  };
  const auto with_usual_name = std::ranges::count_if(tables, has_usual_name);
  for (const TableSummary& table : tables) {
    if (with_usual_name > 0 && !has_usual_name(table)) continue;
    for (Reading& reading : readings_of(readable_columns(table), given.input)) {
      if (tables.size() > 1 && with_usual_name != 1) reading.input.table = table.path;
      if (reading.is_evident) chosen = &table;
      suggestion.readings.push_back(std::move(reading));
    }
  }
  std::vector<Reading>& readings = suggestion.readings;
  if (readings.empty() && tables.size() == 1)
    readings = readings_of_events(readable_columns(tables[0]), given.input);
  if (std::ranges::count_if(readings, &Reading::is_evident) != 1) return suggestion;
  Plan plan = given;
  plan.input = std::ranges::find_if(readings, &Reading::is_evident)->input;
  const Columns columns = readable_columns(*chosen);
  if (const Columns counts = those(columns, may_count_rows);
      !counts.empty() && given.weight.empty()) {
    return {.readings = counted_readings(*counts[0], plan.input)};
  }
  const auto question = std::ranges::find_if(chosen->columns, is_question_column);
  if (question != chosen->columns.end() && !question->obstacle.empty() && plan.question.empty() &&
      plan.input.cluster.empty()) {
    plan.input.cluster = "none";
  }
  add_sure_options(columns, plan);
  return {plan, {}, options_to_mention(columns, plan)};
}

std::string join_key(const TableSummary& archive, const TableSummary& questions) {
  const Columns theirs = readable_columns(questions);
  std::vector<std::string> keys;
  for (const ColumnSummary* own : readable_columns(archive)) {
    const ColumnSummary* key = column_named(theirs, own->name);
    if (key == nullptr && is_question_column(*own)) key = column_named(theirs, "id");
    if (key == nullptr || key->is_time || holds_fractions(*key) || key->rows == 0) continue;
    const bool is_unique = key->distinct_is_exact ? key->distinct + key->missing == key->rows
                                                  : 10 * key->distinct > 9 * key->rows;
    if (!is_unique) continue;
    if (is_question_column(*own)) return own->name;
    keys.push_back(own->name);
  }
  return keys.size() == 1 ? keys[0] : "";
}

}  // namespace calsweep::apps
