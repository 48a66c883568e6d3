// The conditions that select populations, and the formulas of derived columns.
// docs/expressions.md describes the language.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "calsweep/plan.hpp"
#include "core/number.hpp"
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
  exponential,
  expit,
  cut,
  as_number,  ///< Of a condition: 1, 0 or missing.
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
  // This replaces three by one.
  choose,
};

struct Step {
  Operation operation = Operation::constant;
  std::string column;  ///< Or the text of a constant in quotes.
  /// One for `constant`; a sorted list for `among`; the scale for `probability`; for `cut`, the
  /// edges and then the ranges' labels.
  std::vector<Decimal> constants;
  bool in_condition = false;  ///< Of an `if`.
};

/// Steps in postfix order. Every value is a Number: a time is its Unix seconds, and a text is its
/// place in `texts`.
struct Expression {
  std::vector<Step> steps;
  std::vector<std::string> texts;
  std::vector<std::size_t> made_texts;  ///< Those that `if` or `cut` gives, which no row need have.
  ColumnKind kind = ColumnKind::number;
  bool knows_gaps = false;  ///< The user has said which value stands for none.
};

/// Throws InputError, pointing at the character. `input` names the columns with a special meaning.
/// A column that is not among `columns` is a number unless its use says otherwise.
Expression parse_expression(std::string_view source, const InputPlan& input,
                            std::span<const ListedColumn> columns = {});

/// The same for a value of any kind. A condition is 1 or 0, and only `time` has a special meaning.
Expression parse_formula(std::string_view source, const InputPlan& input,
                         std::span<const ListedColumn> columns = {});

/// The columns that an expression names, whether or not it is sound.
std::vector<std::string> columns_named_in(std::string_view source);

/// Whether the column is the outcome, or says what it is.
bool tells_outcome(std::string_view column, const InputPlan& input,
                   std::span<const ListedColumn> columns);

/// Whether the two names could lead to one column.
bool same_column(std::string_view first, std::string_view second,
                 std::span<const ListedColumn> columns = {});

}  // namespace calsweep::input
