// What a column's name and first rows say of its part in an archive.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "apps/inspect/table_summary.hpp"

namespace calsweep::apps {

using Words = std::initializer_list<std::string_view>;
using Columns = std::vector<const ColumnSummary*>;

Columns those(const Columns& columns, const auto& holds) {
  Columns found;
  std::ranges::copy_if(columns, std::back_inserter(found),
                       [&](const ColumnSummary* column) { return holds(*column); });
  return found;
}

Columns readable_columns(const TableSummary& table);
/// Null if there is none.
const ColumnSummary* column_named(const Columns& columns, std::string_view name);

/// In lower case, split at signs, digits and capitals: "eloProb1" is elo, prob and 1.
std::vector<std::string> words_of(std::string_view name);
bool has_word(const ColumnSummary& column, Words words);

/// The share of the sample's values, gaps aside, that are numbers from `low` to `high`.
double share_within(const ColumnSummary& column, double low, double high);
/// The share of them that are 0 or 1, or truth values.
double share_binary(const ColumnSummary& column);
/// The share of the values of `labels` that occur in `among`.
double overlap(const ColumnSummary& labels, std::span<const std::string> among);
/// Whether the columns add up to about `one` in nearly every row.
bool add_up(const Columns& columns, double one);

bool holds_fractions(const ColumnSummary& column);
bool is_price(const ColumnSummary& column);

/// How many standard errors the forecasts' correlation with the outcomes lies above 0.
double direction(std::span<const double> forecasts, std::span<const double> outcomes);

}  // namespace calsweep::apps
