// How well a column fits each part that it could play. 0 is not at all, and more is better.
#pragma once

#include "apps/inspect/column_clues.hpp"

namespace calsweep::apps {

enum Fit : int { kUnfit, kByValues, kByWord, kByName, kByDefault };

Fit fit_as_forecast(const ColumnSummary& column);
/// Of a yes or no.
Fit fit_as_outcome(const ColumnSummary& column);
/// Of a class, or a yes or no.
Fit fit_as_true_label(const ColumnSummary& column);
Fit fit_as_time(const ColumnSummary& column);
Fit fit_as_deadline(const ColumnSummary& column);
/// By its name alone.
Fit fit_as_question(const ColumnSummary& column);

bool is_price(const ColumnSummary& column);
bool is_predicted_label(const ColumnSummary& column);
/// A flag that says whether the question is over, and not how it came out.
bool is_status(const ColumnSummary& column);
/// As p_no and proba_0 are.
bool is_of_other_side(const ColumnSummary& column);
bool is_in_percent(const ColumnSummary& column);
bool holds_logits(const ColumnSummary& column);
bool holds_logarithms(const ColumnSummary& column);
/// Texts such as [0.2, 0.8], which add up to 1.
bool holds_class_lists(const ColumnSummary& column);

/// Those that fit best, less any that repeats an earlier one's values.
Columns best_of(const Columns& columns, Fit (*fit)(const ColumnSummary&));

}  // namespace calsweep::apps
