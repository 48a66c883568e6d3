#include "apps/inspect/suggestion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "apps/inspect/forecast_choice.hpp"
#include "core/printable.hpp"

namespace calsweep::apps {
namespace {

Columns readable_columns(const TableSummary& table) {
  Columns columns;
  for (const ColumnSummary& column : table.columns) {
    if (column.obstacle.empty()) columns.push_back(&column);
  }
  return columns;
}

bool is_usual_question(const ColumnSummary& column) {
  return input::alike_names(column.name, "question") ||
         input::alike_names(column.name, "question_id");
}

bool may_be_label(const ColumnSummary& column) {
  return column.type != "number" && !column.is_time && fit_as_forecast(column) == kUnfit &&
         !is_price(column) && fit_as_true_label(column) < kByName && !is_predicted_label(column);
}

/// The column whose repeated labels share their outcomes. Of several, the best named, and then the
/// one with the fewest labels.
void choose_question(const TableSummary& table, const Columns& others, const ColumnSummary& outcome,
                     Suggestion& suggestion) {
  Plan& plan = suggestion.plan;
  if (!plan.question.empty() || !plan.input.cluster.empty()) return;
  const auto usual = std::ranges::find_if(table.columns, is_usual_question);
  if (usual != table.columns.end()) {
    if (!usual->obstacle.empty()) plan.input.cluster = "none";
    return;
  }
  const ColumnSummary* best = nullptr;
  for (const ColumnSummary* column : others) {
    if (!may_be_label(*column) || column->distinct <= 2) continue;
    const Sharing sharing = sharing_of(*column, outcome);
    const Fit fit = fit_as_question(*column);
    const bool shares =
        sharing.repeats > 0 && 50 * sharing.agreeing >= 49 * sharing.repeats &&
        (fit > kByValues || (sharing.by_chance < 1e-3 && column->distinct > 2 * outcome.distinct));
    if (shares && (best == nullptr || std::tuple(fit, best->distinct) >
                                          std::tuple(fit_as_question(*best), column->distinct))) {
      best = column;
    }
  }
  if (best == nullptr) return;
  plan.question = best->name;
  suggestion.notes.push_back(
      fmt::format("Rows with the same {} share an outcome, so it is taken for the question.",
                  names_text({best})));
}

void choose_baseline(const Columns& others, Suggestion& suggestion) {
  Columns prices = others;
  std::erase_if(prices, [&](const ColumnSummary* column) {
    return !is_price(*column) || is_of_other_side(*column) ||
           is_in_percent(*column) != suggestion.plan.input.percent;
  });
  if (prices.empty() || !suggestion.plan.baseline.empty() || !suggestion.plan.input.classes.empty())
    return;
  if (prices.size() == 1 && prices[0]->range && prices[0]->range->first >= 0 &&
      prices[0]->range->second <= (suggestion.plan.input.percent ? 100 : 1)) {
    suggestion.plan.baseline = prices[0]->name;
    return;
  }
  suggestion.notes.push_back(
      fmt::format("To hold the forecasts against a market, name its price with --baseline: see {}.",
                  names_text(prices)));
}

void choose_times(const Columns& others, Suggestion& suggestion) {
  Plan& plan = suggestion.plan;
  if (const Columns times = best_of(others, fit_as_time);
      plan.input.time == InputPlan().time && !times.empty()) {
    if (times.size() > 1) {
      suggestion.notes.push_back(fmt::format(
          "{} could each be the forecast's time. For --period and --first, name one with --time.",
          names_text(times)));
    } else if (fit_as_time(*times[0]) != kByDefault) {
      plan.input.time = times[0]->name;
    }
  }
  suggestion.has_times = column_named(others, plan.input.time) != nullptr;
  const Columns deadlines = best_of(others, fit_as_deadline);
  if (deadlines.empty() || !plan.deadline.empty()) return;
  if (deadlines.size() == 1 && fit_as_deadline(*deadlines[0]) == kByName && suggestion.has_times &&
      deadlines[0]->missing == 0) {
    plan.deadline = deadlines[0]->name;
    return;
  }
  suggestion.notes.push_back(fmt::format(
      "If {} is when each question was scheduled to end, add --deadline {}{}, so that early "
      "resolutions do not pass for a bias.",
      names_text({deadlines[0]}), shell_word(deadlines[0]->name),
      suggestion.has_times ? "" : " and --as-of"));
}

/// Which of them to use is the user's choice, so these are only notes.
void mention_models_and_weights(const Columns& others, Suggestion& suggestion) {
  const Plan& plan = suggestion.plan;
  for (const ColumnSummary* column : others) {
    if (column->distinct < 2) continue;
    if (plan.by.empty() && column->distinct <= 256 && may_be_label(*column) &&
        is_named(*column, {"model", "model_name", "forecaster", "forecaster_id", "agent"})) {
      suggestion.notes.push_back(
          fmt::format("For a verdict on each {0}, add --by {0}. To rank them on shared questions, "
                      "add --compare {0}.",
                      shell_word(column->name)));
    }
    if (plan.weight.empty() && column->range && column->range->first >= 0 &&
        is_named(*column, {"weight", "sample_weight", "stake"})) {
      suggestion.notes.push_back(fmt::format(
          "Rows count equally. If {0} was known when each forecast was made, --weight {0} weighs "
          "them by it.",
          shell_word(column->name)));
    }
  }
}

Suggestion suggest_for(const TableSummary& table, const Plan& given) {
  Suggestion suggestion = {given};
  Columns others = readable_columns(table);
  const ForecastChoice choice = choose_forecasts(others, suggestion);
  if (!suggestion.is_complete) return suggestion;
  std::erase_if(others, [&](const ColumnSummary* column) {
    return column == choice.outcome || std::ranges::count(choice.forecasts, column) > 0;
  });
  if (choice.outcome != nullptr) choose_question(table, others, *choice.outcome, suggestion);
  choose_baseline(others, suggestion);
  choose_times(others, suggestion);
  mention_models_and_weights(others, suggestion);
  Plan& plan = suggestion.plan;
  if (plan.input.cluster == "none" && given.compare.empty()) plan.compare.clear();
  if (input::alike_names(plan.input.outcome, "outcome")) plan.input.outcome = "outcome";
  return suggestion;
}

}  // namespace

Suggestion suggest(std::span<const TableSummary> tables, const Plan& given) {
  Suggestion best;
  std::pair<bool, int> best_fit = {false, -1};
  std::vector<std::string> complete;
  for (const TableSummary& table : tables) {
    Suggestion own = suggest_for(table, given);
    const Columns columns = readable_columns(table);
    const Columns forecasts = best_of(columns, fit_as_forecast);
    const bool is_there = column_named(columns, own.plan.input.probability) != nullptr;
    if (own.is_complete && (is_there || !forecasts.empty())) complete.push_back(table.path);
    const std::pair<bool, int> fit = {
        own.is_complete,
        (is_there ? kByDefault : 0) + (forecasts.empty() ? 0 : fit_as_forecast(*forecasts[0]))};
    if (fit <= best_fit) continue;
    best_fit = fit;
    best = std::move(own);
    const auto has_it = [&](const TableSummary& other) {
      return column_named(readable_columns(other), best.plan.input.probability) != nullptr;
    };
    if (tables.size() > 1 && std::ranges::count_if(tables, has_it) != 1)
      best.plan.input.table = table.path;
  }
  if (complete.size() > 1) {
    best.notes.push_back(fmt::format("The tables {} each hold forecasts. Choose with --table.",
                                     printable(fmt::to_string(fmt::join(complete, ", ")))));
  }
  return best;
}

bool has_forecasts(const TableSummary& table) {
  return !best_of(readable_columns(table), fit_as_forecast).empty();
}

std::string join_key(const TableSummary& archive, const TableSummary& questions) {
  const Columns theirs = readable_columns(questions);
  const ColumnSummary* best = nullptr;
  for (const ColumnSummary* own : readable_columns(archive)) {
    const ColumnSummary* key = column_named(theirs, own->name);
    if (key == nullptr && fit_as_question(*own) > kByValues) key = column_named(theirs, "id");
    if (key == nullptr || !may_be_label(*key) || key->rows == 0) continue;
    const bool is_unique = key->distinct_is_exact ? key->distinct + key->missing == key->rows
                                                  : 10 * key->distinct > 9 * key->rows;
    const bool is_sampled_whole = key->sample.size() == key->rows;
    if (!is_unique || (is_sampled_whole && overlap(*own, *key) == 0)) continue;
    if (best == nullptr || fit_as_question(*own) > fit_as_question(*best)) best = own;
  }
  return best != nullptr ? best->name : "";
}

}  // namespace calsweep::apps
