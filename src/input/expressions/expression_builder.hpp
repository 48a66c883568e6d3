// Checks the types of an expression's parts and writes its steps. A column is read as a number, a
// time or a label according to what it is compared with.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "input/expressions/expression.hpp"
#include "input/expressions/expression_tokens.hpp"

namespace calsweep::input {

/// A part of the expression whose steps are written.
struct Operand {
  enum class Type { undecided, number, time, quoted, label, flag, condition, missing };
  Type type = Type::undecided;
  std::size_t first_step = 0;
  std::size_t end_step = 0;
  std::size_t at = 0;  ///< Where its text starts.
  int instants = 0;    ///< Times added less times subtracted. With none left, it is a duration.
};

class ExpressionBuilder {
 public:
  ExpressionBuilder(std::string_view source, const InputPlan& input,
                    std::span<const ListedColumn> columns)
      : source_(source), input_(input), columns_(columns) {}

  Operand literal(const Token& token);
  Operand flag(bool value, std::size_t at);
  Operand missing(std::size_t at);
  Operand column(const Token& name);
  /// Settles how a column is read.
  Operand read_as(Operand::Type type, Operand column);
  /// Writes the operand's steps again, for the middle of `a < b < c`.
  Operand repeat(const Operand& operand);

  Operand arithmetic(Operation operation, const Operand& operand);
  Operand arithmetic(Operation operation, const Operand& left, const Operand& right);
  /// Of `exponential` or `expit`.
  Operand function(Operation operation, const Operand& operand);
  Operand days(const Operand& seconds);
  Operand cut(const Operand& operand, const std::vector<Operand>& edges);
  /// The operand written last, as a value: a condition becomes a flag.
  Operand value(const Operand& operand);
  Operand choice(const Operand& condition, const Operand& first, const Operand& second);
  Operand comparison(Operation operation, Operand left, Operand right);
  Operand among(const Operand& operand, const std::vector<Operand>& items);
  Operand is_missing(const Operand& operand);
  /// The operand written last, as a condition. A bare column stands for `column == true`.
  Operand condition(const Operand& operand);
  /// Adds a step that takes the conditions from `first` on.
  Operand logic(Operation operation, const Operand& first);

  Expression finish() {
    expression_.knows_gaps = !input_.missing_label.empty();
    return std::move(expression_);
  }
  Expression finish_formula(const Operand& whole);

 private:
  [[noreturn]] void refuse(const Operand& operand, std::string_view reason) const;
  [[nodiscard]] bool is_undecided_column(const Operand& operand) const;
  [[nodiscard]] bool is_quoted_date(const Operand& operand) const;
  Operand push(Step step, Operand::Type type, const Operand& first);
  Operand leaf(Step step, Operand::Type type, std::size_t at);
  Operand::Type common_type(const Operand& left, const Operand& right) const;
  [[nodiscard]] Operand::Type own_type(const Operand& operand) const;
  Decimal place_of_text(const std::string& spelt);
  void settle_as_made(const Operand& operand, Operand::Type type);
  void settle(const Operand& operand, Operand::Type type);

  std::string_view source_;
  const InputPlan& input_;
  std::span<const ListedColumn> columns_;
  Expression expression_;
};

}  // namespace calsweep::input
