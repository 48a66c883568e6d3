// What can be known of a column before its rows are read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace calsweep::input {

/// What a column holds. A column of a text file is a number or a time if its first values all are.
/// Any column can be read as labels, and a number as a time.
enum class ColumnKind { text, number, time };

struct ListedColumn {
  std::string name;
  ColumnKind kind = ColumnKind::text;
  /// Whether its name alone asks for it, and nothing stands in the way of reading it.
  bool readable = true;
  bool readable_as_time = true;
  bool tells_outcome = false;  ///< It is made from the outcome, or the outcome from it.
  /// False for the column of --time if it is stored so that it cannot be read beside the forecasts,
  /// as with another length. The other columns are not tried.
  bool fits_forecasts = true;
};

/// Whether they differ only in letter case, outer spaces, and which of a space, a hyphen and an
/// underscore they use.
bool alike_names(std::string_view left, std::string_view right);

/// The column that a user means by `name`, as in "Time" or "proba[1]", or null.
const ListedColumn* listed_column(std::span<const ListedColumn> columns, std::string_view name);
/// Its kind, if there is one.
std::optional<ColumnKind> kind_of(std::span<const ListedColumn> columns, std::string_view name);

}  // namespace calsweep::input
