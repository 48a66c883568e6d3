// An expression applied to rows, a column at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/decode/row_chunk.hpp"
#include "input/expressions/operations.hpp"

namespace calsweep::input {

/// The place of `name` among `names`, where it is added if it is new.
std::size_t place_of_column(std::vector<std::string>& names, std::string_view name);

class Selection {
 public:
  /// Adds the columns that the expression needs to `columns`.
  Selection(Expression expression, ExtraColumns& columns);

  struct Truths {
    std::vector<Truth> rows;
    std::vector<bool> texts_seen;  ///< For each text of the expression: whether a label has it.
  };
  /// Throws InputError if a column used as a flag holds something else.
  [[nodiscard]] Truths apply(const RowChunk& chunk) const;
  /// The same for a formula. A text's value is its place in the list that is returned, which
  /// points into the chunk and the expression.
  std::vector<std::string_view> evaluate(const RowChunk& chunk, std::vector<Decimal>& values) const;

  /// Throws InputError if a value such as -9999 seems to stand for a gap, and that matters. `apply`
  /// calls it.
  void refuse_gap_codes(const RowChunk& chunk) const;

  [[nodiscard]] const Expression& expression() const { return expression_; }

 private:
  class LabelValues;
  using BlockConsumer = std::function<void(std::size_t first_row, Decimals values)>;
  void run(const RowChunk& chunk, LabelValues& labels, const BlockConsumer& consume) const;

  Expression expression_;
  std::vector<std::size_t> column_of_step_;
};

}  // namespace calsweep::input
