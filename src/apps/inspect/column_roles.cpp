#include "apps/inspect/column_roles.hpp"

#include <algorithm>
#include <cmath>

#include "input/reshape/class_values.hpp"

namespace calsweep::apps {
namespace {

constexpr double kNearlyAll = 0.9;

bool is_whole(const ColumnSummary& column) {
  return std::ranges::all_of(column.numbers,
                             [](double value) { return !(value - std::floor(value) > 0); });
}

bool holds_fractions(const ColumnSummary& column) {
  return share_within(column, 0, 1) >= kNearlyAll && share_binary(column) < 1;
}

bool names_market(const ColumnSummary& column) {
  return has_word(column, {"market", "price", "crowd", "community", "baseline", "consensus", "bid",
                           "ask", "mid", "implied", "bookmaker"});
}

bool names_prediction(const ColumnSummary& column) {
  return has_word(column,
                  {"pred", "predicted", "prediction", "guess", "hat", "chosen", "forecast"});
}

bool names_probability(const ColumnSummary& column) {
  return has_word(column, {"p", "prob", "proba", "probs", "probability", "probabilities", "chance",
                           "confidence", "conf", "percent", "pct", "likelihood"});
}

/// Figures that lie from 0 to 1 and are no forecasts.
bool names_other_figure(const ColumnSummary& column) {
  return has_word(column,
                  {"brier", "loss",  "error",    "err",     "weight",   "stake",       "std",
                   "sd",    "var",   "variance", "entropy", "accuracy", "temperature", "id",
                   "index", "count", "label",    "outcome", "result",   "resolved",    "resolution",
                   "truth", "edge",  "spread",   "cost",    "seconds"});
}

bool lies_below_zero(const ColumnSummary& column) {
  return column.range && column.range->first < 0 && !is_whole(column);
}

}  // namespace

bool holds_logits(const ColumnSummary& column) {
  return lies_below_zero(column) && has_word(column, {"logit", "logodds"});
}

bool holds_logarithms(const ColumnSummary& column) {
  return lies_below_zero(column) && column.range && column.range->second <= 0 &&
         (has_word(column, {"logprob", "logp"}) ||
          (has_word(column, {"log"}) && names_probability(column)));
}

bool is_in_percent(const ColumnSummary& column) {
  // A stray 1.5 is a slip, not a sign of another scale.
  return column.range && column.range->first >= 0 && column.range->second <= 100 &&
         column.range->second > 2 && share_within(column, 0, 1) < 0.4;
}

bool holds_class_lists(const ColumnSummary& column) {
  std::vector<std::string_view> items;
  std::size_t lists = 0;
  for (const std::string& cell : column.sample) {
    input::split_list(cell, items);
    double sum = 0;
    for (const std::string_view item : items)
      sum += parse_number(item).value_or(WrittenNumber{9}).value;
    lists += items.size() > 1 && std::abs(sum - 1) <= 0.03 ? 1 : 0;
  }
  return 2 * lists > column.sample.size();
}

Fit fit_as_forecast(const ColumnSummary& column) {
  if (input::alike_names(column.name, "probability")) return kByDefault;
  if (column.is_time || names_market(column) || names_other_figure(column)) return kUnfit;
  if (holds_logits(column) || holds_logarithms(column)) return kByWord;
  const bool is_called = names_probability(column) || names_prediction(column);
  // Whole numbers under "prediction" are as likely classes as percents.
  const bool are_percents =
      is_called && is_in_percent(column) &&
      (names_probability(column) || !is_whole(column) || share_within(column, 0, 20) < 0.5);
  if (!holds_fractions(column) && !are_percents) return kUnfit;
  if (is_named(column,
               {"p", "prob", "proba", "probability", "forecast", "prediction", "pred", "p_yes",
                "prob_yes", "probability_yes", "y_prob", "y_proba", "y_pred", "y_score"})) {
    return kByName;
  }
  if (is_called) return kByWord;
  return column.distinct > 3 ? kByValues : kUnfit;
}

bool is_price(const ColumnSummary& column) {
  return names_market(column) && !names_other_figure(column) &&
         !has_word(column, {"final", "closing", "close", "settlement", "volume"}) &&
         (holds_fractions(column) ||
          (is_in_percent(column) && has_word(column, {"price", "prob", "probability"})));
}

bool is_status(const ColumnSummary& column) {
  return is_named(column, {"resolved", "is_resolved", "has_resolved", "settled", "is_settled"}) &&
         share_binary(column) == 1;
}

bool is_predicted_label(const ColumnSummary& column) {
  return names_prediction(column) && !names_probability(column) && is_whole(column) &&
         !column.is_time;
}

bool is_of_other_side(const ColumnSummary& column) {
  const std::vector<std::string> words = words_of(column.name);
  return has_word(column, {"no", "not", "false", "neg", "negative", "lose"}) ||
         (!words.empty() && words.back() == "0");
}

Fit fit_as_true_label(const ColumnSummary& column) {
  if (input::alike_names(column.name, "outcome")) return kByDefault;
  if (column.is_time || column.distinct == 0 || is_status(column) || names_prediction(column) ||
      names_probability(column) ||
      has_word(column, {"id", "criteria", "source", "date", "time", "url"})) {
    return kUnfit;
  }
  if (is_named(column, {"outcome", "resolution", "resolved_to", "result", "y", "y_true", "label",
                        "true_label", "target", "correct", "is_correct", "actual", "observed",
                        "obs", "truth", "ground_truth", "won", "happened", "occurred"})) {
    return kByName;
  }
  return has_word(column,
                  {"outcome", "resolution", "result", "correct", "actual", "true", "label", "gold",
                   "target", "observed", "truth", "won", "answer", "class", "event"})
             ? kByWord
             : kUnfit;
}

Fit fit_as_outcome(const ColumnSummary& column) {
  const Fit named = fit_as_true_label(column);
  const bool is_binary = share_binary(column) + share_within(column, -1, -1) >= 0.5 &&
                         share_within(column, 1.5, 1e300) == 0;
  if (named == kByDefault || (named != kUnfit && (is_binary || column.distinct == 2))) return named;
  const bool is_flag = has_word(
      column, {"is", "has", "resolved", "closed", "open", "active", "status", "valid", "final"});
  return share_binary(column) == 1 && column.distinct == 2 && !is_flag &&
                 !names_prediction(column) && !names_probability(column)
             ? kByValues
             : kUnfit;
}

Fit fit_as_deadline(const ColumnSummary& column) {
  if (!column.is_time || has_word(column, {"forecast"})) return kUnfit;
  if (has_word(column, {"deadline", "expiry", "expiration", "scheduled"})) return kByName;
  return has_word(column, {"close", "closes", "end", "ends", "due"}) ? kByWord : kUnfit;
}

Fit fit_as_time(const ColumnSummary& column) {
  if (input::alike_names(column.name, "time")) return kByDefault;
  if (!column.is_time || fit_as_deadline(column) != kUnfit ||
      has_word(column, {"resolved", "resolution", "resolve", "settled", "closed"})) {
    return kUnfit;
  }
  return is_named(column, {"timestamp", "date", "datetime"}) ||
                 has_word(column, {"forecast", "made"})
             ? kByName
             : kByValues;
}

Fit fit_as_question(const ColumnSummary& column) {
  const bool names_event =
      has_word(column, {"question", "market", "contract", "event", "game", "match"});
  const bool names_label = has_word(column, {"id", "qid", "slug", "ticker", "key"});
  return names_event && names_label ? kByName : names_event || names_label ? kByWord : kByValues;
}

Columns best_of(const Columns& columns, Fit (*fit)(const ColumnSummary&)) {
  Columns best;
  Fit best_fit = kByValues;
  for (const ColumnSummary* column : columns) {
    const Fit own = fit(*column);
    if (own > best_fit) best.clear();
    best_fit = std::max(best_fit, own);
    if (own < best_fit) continue;
    const auto twin = std::ranges::find_if(best, [&](const ColumnSummary* other) {
      return other->missing == column->missing && other->sample == column->sample;
    });
    if (twin == best.end()) {
      best.push_back(column);
    } else if (column->name.size() < (*twin)->name.size()) {
      *twin = column;
    }
  }
  return best;
}

}  // namespace calsweep::apps
