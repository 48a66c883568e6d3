// mean(), share_above() and part() work on lists and on letters, which an expression's steps do not
// hold. So each such call is the name of a column, which reshaping makes when it is asked for.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace calsweep::input {

struct ColumnCall {
  enum class Function : std::uint8_t { mean, share_above, part };
  static constexpr std::array<std::string_view, 3> kNames = {"mean", "share_above", "part"};

  /// Nothing unless the name was made by `name()`.
  static std::optional<ColumnCall> named(std::string_view name);
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::vector<std::string> columns() const;

  Function function = Function::mean;
  std::string column = {};
  std::string threshold = {};  ///< A number or a column.
  std::string separator = {};
  std::int64_t place = 0;  ///< From 1, or from -1 at the end.
};

}  // namespace calsweep::input
