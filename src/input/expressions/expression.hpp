// The conditions that select populations. docs/study.md describes the language.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "calsweep/plan.hpp"
#include "core/decimal.hpp"
#include "input/source/column_kind.hpp"

namespace calsweep::input {

inline constexpr std::size_t kMaxExpressionBytes = 16384;
inline constexpr int kMaxExpressionNesting = 32;

enum class Operation {
  // These push a value.
  constant,
  undecided_column,  ///< Only while parsing: how it is used will say how to read it.
  probability,
  number_column,
  time_column,
  label_column,
  flag_column,
  // These replace one.
  negate,
  absolute,
  among,
  is_missing,
  logical_not,
  // These replace two by one.
  add,
  subtract,
  multiply,
  divide,
  minimum,
  maximum,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  equal,
  not_equal,
  logical_and,
  logical_or,
};

struct Step {
  Operation operation = Operation::constant;
  std::string column;  ///< Or the text of a constant in quotes.
  /// One for `constant`; a sorted list for `among`; the scale for `probability`.
  std::vector<Decimal> constants;
};

/// Steps in postfix order. Every value is a Decimal: a time is its Unix seconds, and a text is its
/// place in `texts`.
struct Expression {
  std::vector<Step> steps;
  std::vector<std::string> texts;
};

/// Throws InputError, pointing at the character. `input` names the columns with a special meaning.
/// A column that is not among `columns` is a number unless its use says otherwise.
Expression parse_expression(std::string_view source, const InputPlan& input,
                            std::span<const ListedColumn> columns = {});

/// Whether the two names could lead to one column.
bool same_column(std::string_view first, std::string_view second,
                 std::span<const ListedColumn> columns = {});

}  // namespace calsweep::input
