// Reading a result table by column name. A column that it lacks reads as NaN or as no text.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <string_view>

#include "calsweep/table.hpp"

namespace calsweep::results::report {

inline const Column* find_column(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table.columns, name, &Column::name);
  return found == table.columns.end() ? nullptr : &*found;
}

inline double number_at(const Column* column, std::size_t row) {
  if (column != nullptr) {
    if (const auto* values = std::get_if<Column::Numbers>(&column->values)) return (*values)[row];
    if (const auto* values = std::get_if<Column::Integers>(&column->values)) {
      return static_cast<double>((*values)[row]);
    }
  }
  return std::numeric_limits<double>::quiet_NaN();
}

inline std::string_view text_at(const Column* column, std::size_t row) {
  const auto* values = column == nullptr ? nullptr : std::get_if<Column::Texts>(&column->values);
  return values == nullptr ? std::string_view() : (*values)[row];
}

struct TableRow {
  const Table& table;
  std::size_t row;

  [[nodiscard]] double number(std::string_view name) const {
    return number_at(find_column(table, name), row);
  }
  [[nodiscard]] std::string_view text(std::string_view name) const {
    return text_at(find_column(table, name), row);
  }
};

/// The rows of one slice.
struct SliceRows {
  const Table& table;
  std::size_t begin;
  std::size_t end;
  std::array<std::string_view, 3> name;  ///< Population, group and period.

  /// How many of the three parts of its name narrow it. 0 is the whole archive.
  [[nodiscard]] int depth() const { return 3 - static_cast<int>(std::ranges::count(name, "all")); }
};

template <class Visit>
void for_each_slice(const Table& table, const Visit& visit) {
  const std::array columns = {find_column(table, "population"), find_column(table, "group"),
                              find_column(table, "period")};
  const auto name_at = [&](std::size_t row) {
    return std::array{text_at(columns[0], row), text_at(columns[1], row), text_at(columns[2], row)};
  };
  const std::size_t rows = table.rows();
  for (std::size_t begin = 0, end = 0; begin < rows; begin = end) {
    const auto name = name_at(begin);
    while (end < rows && name_at(end) == name) ++end;
    visit(SliceRows{table, begin, end, name});
  }
}

}  // namespace calsweep::results::report
