#include "apps/inspect/suggestion.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/cell_text.hpp"
#include "core/words.hpp"

namespace calsweep::apps {
namespace {

using Hints = std::initializer_list<std::string_view>;

/// 0 if the name holds none of the hints, and more for an earlier hint. Short hints must be all of
/// it.
int likeness(const ColumnSummary& column, Hints hints) {
  const std::string name = folded_name(column.name);
  const auto* hint = std::ranges::find_if(hints, [&](std::string_view part) {
    return part.size() < 3 ? name == part : name.find(part) != std::string::npos;
  });
  return static_cast<int>(hints.end() - hint);
}

bool lies_within(const ColumnSummary& column, double low, double high) {
  return column.range && column.range->first >= low && column.range->second <= high;
}

int probability_score(const ColumnSummary& column) {
  if (!lies_within(column, 0, 100) || column.is_time) return 0;
  const int named =
      likeness(column, {"prob", "forecast", "pred", "conf", "chance", "percent", "p"});
  const bool fractions = lies_within(column, 0, 1) && column.distinct > 3;
  if (named == 0 && !fractions) return 0;
  // Of scikit-learn's two columns, the second is the event's.
  return 4 * named + (fractions ? 2 : 0) + (column.name.ends_with("[1]") ? 1 : 0);
}

int outcome_score(const ColumnSummary& column) {
  if (column.distinct == 0 || column.distinct > 5) return 0;
  const int named =
      likeness(column, {"outcome", "result", "resolution", "correct", "actual", "true", "label",
                        "target", "event", "obs", "won", "resolved", "y"});
  return 2 * named + (lies_within(column, -1, 1) ? 1 : 0);
}

int time_score(const ColumnSummary& column) {
  return column.is_time ? 1 + likeness(column, {"time", "date"}) : 0;
}

const ColumnSummary* find(const TableSummary& table, std::string_view name) {
  const auto found = std::ranges::find_if(table.columns, [&](const ColumnSummary& column) {
    return same_word(trimmed(column.name), trimmed(name));
  });
  return found == table.columns.end() ? nullptr : &*found;
}

/// Keeps `name` if the table has it or the user gave it. Returns how well the choice fits.
int choose(const TableSummary& table, std::string& name, std::string_view usual,
           int (*score)(const ColumnSummary&), std::string_view taken = {}) {
  constexpr int kCertain = 1000;
  if (find(table, name) != nullptr) return kCertain;
  if (name != usual) return 0;
  int best = 0;
  for (const ColumnSummary& column : table.columns) {
    if (column.name == taken || score(column) <= best) continue;
    best = score(column);
    name = column.name;
  }
  return best;
}

}  // namespace

InputPlan suggest_plan(std::span<const TableSummary> tables, const InputPlan& given) {
  InputPlan best = given;
  int best_fit = 0;
  for (const TableSummary& table : tables) {
    InputPlan plan = given;
    int fit = choose(table, plan.probability, "probability", probability_score);
    if (fit > 0) fit += choose(table, plan.outcome, "outcome", outcome_score, plan.probability);
    if (fit <= best_fit) continue;
    choose(table, plan.time, "time", time_score);
    const auto has_it = [&](const TableSummary& other) {
      return find(other, plan.probability) != nullptr;
    };
    if (std::ranges::count_if(tables, has_it) > 1) plan.table = table.path;
    const ColumnSummary& probability = *find(table, plan.probability);
    // A stray 1.5 is a slip, not a sign of another scale.
    plan.percent |= lies_within(probability, 0, 100) && !lies_within(probability, 0, 2);
    const ColumnSummary* question = find(table, "question");
    if (plan.cluster.empty() && question != nullptr && !question->obstacle.empty())
      plan.cluster = "none";
    best = plan;
    best_fit = fit;
  }
  return best;
}

}  // namespace calsweep::apps
