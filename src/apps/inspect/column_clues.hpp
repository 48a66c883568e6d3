// What a column's name and first rows say of its part in an archive.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "apps/inspect/table_summary.hpp"

namespace calsweep::apps {

using Words = std::initializer_list<std::string_view>;
using Columns = std::vector<const ColumnSummary*>;

/// In lower case, split at signs, digits and capitals: "eloProb1" is elo, prob and 1.
std::vector<std::string> words_of(std::string_view name);
bool has_word(const ColumnSummary& column, Words words);
/// Whether its words after the last dot, joined by underscores, are one of these.
bool is_named(const ColumnSummary& column, Words names);

/// The share of the sample's values, gaps aside, that are numbers from `low` to `high`.
double share_within(const ColumnSummary& column, double low, double high);
/// The share of them that are 0 or 1, or truth values.
double share_binary(const ColumnSummary& column);
/// The share of the values of `labels` that occur in `among`.
double overlap(const ColumnSummary& labels, const ColumnSummary& among);
/// Whether the columns add up to about `one` in nearly every row.
bool add_up(std::span<const ColumnSummary* const> columns, double one);

/// How many standard errors the forecasts' correlation with the outcomes lies above 0.
double direction(std::span<const double> forecasts, std::span<const double> outcomes);

/// How rows with one label agree in their outcomes.
struct Sharing {
  std::size_t repeats = 0;  ///< Rows whose label came before.
  std::size_t agreeing = 0;
  double by_chance = 1;  ///< That all of them would agree.
};
Sharing sharing_of(const ColumnSummary& labels, const ColumnSummary& outcomes);

/// "a", "a and b", "a, b and c", for a message.
std::string names_text(const Columns& columns);

}  // namespace calsweep::apps
