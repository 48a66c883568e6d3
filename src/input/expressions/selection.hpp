// An expression applied to rows, a column at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input/decode/row_chunk.hpp"
#include "input/expressions/expression.hpp"

namespace calsweep::input {

/// In this order `and` is the minimum and `or` the maximum (Kleene's logic).
enum class Truth : std::uint8_t { no, unknown, yes };

/// The place of `name` among `names`, where it is added if it is new.
std::size_t place_of_column(std::vector<std::string>& names, std::string_view name);

class Selection {
 public:
  /// Adds the columns that the expression needs to `columns`.
  Selection(Expression expression, ExtraColumns& columns);

  struct Verdicts {
    std::vector<Truth> rows;
    std::vector<bool> texts_seen;  ///< For each text of the expression: whether a label has it.
  };
  /// Throws InputError if a column used as a flag holds something else.
  [[nodiscard]] Verdicts apply(const RowChunk& chunk) const;

  [[nodiscard]] const Expression& expression() const { return expression_; }

 private:
  Expression expression_;
  std::vector<std::size_t> column_of_step_;
};

}  // namespace calsweep::input
