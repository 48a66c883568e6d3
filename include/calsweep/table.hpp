#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace calsweep {

/// One column of a result table. A number that does not exist is NaN.
struct Column {
  using Integers = std::vector<std::int64_t>;
  using Numbers = std::vector<double>;
  using Texts = std::vector<std::string>;

  std::string name;
  std::variant<Integers, Numbers, Texts> values;
  /// For text: no value in this piece of the table, or in a later one, is longer.
  std::size_t max_text_bytes = 0;
};

/// A result table, or some consecutive rows of one. docs/results.md describes the columns.
struct Table {
  std::string name;
  std::vector<Column> columns;

  [[nodiscard]] std::size_t rows() const {
    if (columns.empty()) return 0;
    return std::visit([](const auto& values) { return values.size(); }, columns.front().values);
  }

  /// These throw InputError if the table has no such column of that type.
  [[nodiscard]] const Column::Integers& integers(std::string_view column) const;
  [[nodiscard]] const Column::Numbers& numbers(std::string_view column) const;
  [[nodiscard]] const Column::Texts& texts(std::string_view column) const;
};

}  // namespace calsweep
