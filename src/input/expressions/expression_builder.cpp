#include "input/expressions/expression_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/cell_text.hpp"
#include "input/expressions/column_call.hpp"
#include "input/source/column.hpp"
#include "input/source/scale.hpp"

namespace calsweep::input {
namespace {

using Type = Operand::Type;

bool is_quantity(Type type) {
  return type == Type::undecided || type == Type::number || type == Type::time;
}

Operation reading_of(Type type) {
  switch (type) {
    case Type::time:
      return Operation::time_column;
    case Type::label:
      return Operation::label_column;
    case Type::flag:
      return Operation::flag_column;
    default:
      return Operation::number_column;
  }
}

}  // namespace

bool same_column(std::string_view first, std::string_view second,
                 std::span<const ListedColumn> columns) {
  const auto same =
      listed_column(columns, first) == listed_column(columns, second) ? alike_names : same_word;
  const auto last_part = [](std::string_view name) {
    return trimmed(name.substr(name.rfind('/') + 1));
  };
  const auto matrix = [](std::string_view name) { return trimmed(name.substr(0, name.find('['))); };
  first = last_part(first);
  second = last_part(second);
  return same(first, second) || same(matrix(first), second) || same(first, matrix(second));
}

bool tells_outcome(std::string_view column, const InputPlan& input,
                   std::span<const ListedColumn> columns) {
  if (const auto call = ColumnCall::named(column)) {
    return std::ranges::any_of(call->columns(), [&](const std::string& own) {
      return tells_outcome(own, input, columns);
    });
  }
  const ListedColumn* listed = listed_column(columns, column);
  return same_column(column, input.outcome, columns) ||
         (listed != nullptr && listed->tells_outcome && !input.outcome.empty());
}

void ExpressionBuilder::refuse(const Operand& operand, std::string_view reason) const {
  refuse_expression(source_, operand.at, reason);
}

Operand ExpressionBuilder::push(Step step, Type type, const Operand& first) {
  expression_.steps.push_back(std::move(step));
  return {type, first.first_step, expression_.steps.size(), first.at, type == Type::time ? 1 : 0};
}

Operand ExpressionBuilder::leaf(Step step, Type type, std::size_t at) {
  return push(std::move(step), type, {.first_step = expression_.steps.size(), .at = at});
}

bool ExpressionBuilder::is_undecided_column(const Operand& operand) const {
  return operand.type == Type::undecided && operand.end_step == operand.first_step + 1;
}

bool ExpressionBuilder::is_quoted_date(const Operand& operand) const {
  if (operand.type != Type::quoted) return false;
  const std::string& text = expression_.steps[operand.first_step].column;
  return starts_as_date(text) && parse_time(text).has_value();
}

Operand ExpressionBuilder::literal(const Token& token) {
  if (token.kind == Token::Kind::text) {
    return leaf({Operation::constant, token.spelling, {}}, Type::quoted, token.at);
  }
  return leaf({Operation::constant, {}, {token.value}},
              token.kind == Token::Kind::date ? Type::time : Type::number, token.at);
}

Operand ExpressionBuilder::flag(bool value, std::size_t at) {
  return leaf({Operation::constant, {}, {value ? kTicksInOne : 0}}, Type::flag, at);
}

Operand ExpressionBuilder::missing(std::size_t at) {
  return leaf({Operation::constant, {}, {kNoDecimal}}, Type::missing, at);
}

Operand ExpressionBuilder::column(const Token& name) {
  const std::string_view column = trimmed(name.spelling);
  if (tells_outcome(column, input_, columns_)) {
    refuse_expression(source_, name.at,
                      "A population may not use the outcome column, or one that tells the outcome: "
                      "rows chosen by their outcome say nothing about calibration.");
  }
  if (const Scale scale = scale_of(input_);
      scale.is_linear() && same_word(column, trimmed(input_.probability))) {
    return leaf({Operation::probability, {}, {static_cast<Decimal>(scale.one)}}, Type::number,
                name.at);
  }
  const bool is_time =
      same_word(column, trimmed(input_.time)) || kind_of(columns_, column) == ColumnKind::time;
  return leaf(
      {is_time ? Operation::time_column : Operation::undecided_column, std::string(column), {}},
      is_time ? Type::time : Type::undecided, name.at);
}

Operand ExpressionBuilder::read_as(Type type, Operand column) {
  if (column.type == type) return column;
  Step& step = expression_.steps.back();
  if (step.operation != Operation::undecided_column && step.operation != Operation::time_column) {
    refuse(column, "This is no column that can be read that way.");
  }
  step.operation = reading_of(type);
  column.type = type;
  column.instants = type == Type::time ? 1 : 0;
  return column;
}

Operand ExpressionBuilder::repeat(const Operand& operand) {
  const std::size_t first = expression_.steps.size();
  for (std::size_t step = operand.first_step; step < operand.end_step; ++step) {
    expression_.steps.push_back(Step(expression_.steps[step]));
  }
  return {operand.type, first, expression_.steps.size(), operand.at};
}

/// Makes the operand's undecided columns and quoted text into values of this type.
void ExpressionBuilder::settle(const Operand& operand, Type type) {
  const auto steps = std::span(expression_.steps)
                         .subspan(operand.first_step, operand.end_step - operand.first_step);
  for (Step& step : steps) {
    if (step.operation == Operation::undecided_column) step.operation = reading_of(type);
  }
  if (operand.type != Type::quoted) return;
  Step& constant = steps.front();
  if (type == Type::time) {
    const auto time = parse_time(constant.column);
    if (!time) refuse(operand, "This is no date. Write one as 2025-04-01 or 2025-04-01T09:30Z.");
    constant.constants = {seconds_of(*time)};
  } else {
    constant.constants = {place_of_text(constant.column)};
  }
}

Decimal ExpressionBuilder::place_of_text(const std::string& spelt) {
  const std::string text(plain_label(spelt));
  auto& texts = expression_.texts;
  const auto place = std::ranges::find(texts, text) - texts.begin();
  if (place == std::ssize(texts)) texts.push_back(text);
  return place;
}

void ExpressionBuilder::settle_as_made(const Operand& operand, Type type) {
  settle(operand, type);
  if (operand.type != Type::quoted || type != Type::label) return;
  expression_.made_texts.push_back(expression_.steps[operand.first_step].constants[0]);
}

/// The type that it has with nothing to be compared with.
Type ExpressionBuilder::own_type(const Operand& operand) const {
  if (operand.type == Type::quoted) return is_quoted_date(operand) ? Type::time : Type::label;
  if (operand.type != Type::undecided) return operand.type;
  const bool holds_text =
      is_undecided_column(operand) &&
      kind_of(columns_, expression_.steps[operand.first_step].column) == ColumnKind::text;
  return holds_text ? Type::label : Type::number;
}

Operand ExpressionBuilder::arithmetic(Operation operation, const Operand& operand) {
  if (!is_quantity(operand.type)) refuse(operand, "Arithmetic needs a number here.");
  Step& last = expression_.steps.back();
  if (operation == Operation::negate && last.operation == Operation::constant) {
    last.constants[0] = negated(last.constants[0]);
    return operand;
  }
  Operand result = push({operation, {}, {}}, operand.type, operand);
  result.instants = 0;
  return result;
}

Operand ExpressionBuilder::arithmetic(Operation operation, const Operand& left,
                                      const Operand& right) {
  const bool scales = operation == Operation::multiply || operation == Operation::divide;
  Type type = Type::number;
  for (const Operand& operand : {left, right}) {
    if (!is_quantity(operand.type)) refuse(operand, "Arithmetic needs a number here.");
    if (scales) {
      settle(operand, operand.type);
    } else if (operand.type != Type::number && type != Type::time) {
      type = operand.type;
    }
  }
  Operand result = push({operation, {}, {}}, type, left);
  result.instants = scales                             ? 0
                    : operation == Operation::subtract ? left.instants - right.instants
                    : operation == Operation::add      ? left.instants + right.instants
                                                       : std::max(left.instants, right.instants);
  return result;
}

Operand ExpressionBuilder::function(Operation operation, const Operand& operand) {
  if (!is_quantity(operand.type)) refuse(operand, "Arithmetic needs a number here.");
  settle(operand, operand.type);
  return push({operation, {}, {}}, Type::number, operand);
}

Operand ExpressionBuilder::days(const Operand& seconds) {
  const Step day = {Operation::constant, {}, {seconds_of(kTimeInDay)}};
  return arithmetic(Operation::divide, seconds, leaf(day, Type::number, seconds.at));
}

Operand ExpressionBuilder::cut(const Operand& operand, const std::vector<Operand>& edges) {
  if (!is_quantity(operand.type)) refuse(operand, "cut() takes a number or a time.");
  const bool of_dates = edges[0].type == Type::time;
  Step step{Operation::cut, {}, {}};
  std::vector<std::string> spelt = {"-inf"};
  for (const Operand& edge : edges) {
    const Step& last = expression_.steps[edge.end_step - 1];
    if (last.operation != Operation::constant ||
        edge.type != (of_dates ? Type::time : Type::number)) {
      refuse(edge, "The edges are all numbers or all dates, without quotes.");
    }
    const Decimal value = last.constants[0];
    if (!step.constants.empty() && !is_less(step.constants.back(), value)) {
      refuse(edge, "Each edge must be above the one before it.");
    }
    step.constants.push_back(value);
    spelt.push_back(of_dates ? time_label(static_cast<Time>(value / 1000))
                             : number_label(double_of(value)));
  }
  for (std::size_t low = 0; low < spelt.size(); ++low) {
    step.constants.push_back(place_of_text(fmt::format(
        "({}, {}", spelt[low], low + 1 < spelt.size() ? spelt[low + 1] + ']' : "inf)")));
    expression_.made_texts.push_back(step.constants.back());
  }
  settle(operand, of_dates ? Type::time : operand.type);
  expression_.steps.resize(operand.end_step);
  return push(std::move(step), Type::label, operand);
}

Operand ExpressionBuilder::value(const Operand& operand) {
  if (operand.type != Type::condition) return operand;
  return push({Operation::as_number, {}, {}}, Type::flag, operand);
}

Operand ExpressionBuilder::choice(const Operand& condition, const Operand& first,
                                  const Operand& second) {
  const auto is_pair = [&](Type one, Type other) {
    return (first.type == one && second.type == other) ||
           (first.type == other && second.type == one);
  };
  const Type type = first.type == Type::missing         ? own_type(second)
                    : second.type == Type::missing      ? own_type(first)
                    : is_pair(Type::flag, Type::number) ? Type::number
                                                        : common_type(first, second);
  settle_as_made(first, type);
  settle_as_made(second, type);
  for (std::size_t step = condition.first_step; step < condition.end_step; ++step) {
    expression_.steps[step].in_condition = true;
  }
  Operand result = push({Operation::choose, {}, {}}, type, condition);
  if (first.type != Type::quoted && second.type != Type::quoted) {
    result.instants = std::max(first.instants, second.instants);
  }
  return result;
}

Expression ExpressionBuilder::finish_formula(const Operand& whole) {
  const Operand result = value(whole);
  const Type type = own_type(result);
  settle_as_made(result, type);
  if (type == Type::label) expression_.kind = ColumnKind::text;
  if (type == Type::time && (result.instants == 1 || result.type == Type::quoted)) {
    expression_.kind = ColumnKind::time;
  }
  return finish();
}

/// The type in which the two are compared.
Type ExpressionBuilder::common_type(const Operand& left, const Operand& right) const {
  const auto fits = [&](const Operand& operand, Type type) {
    return operand.type == type || is_undecided_column(operand) ||
           (operand.type == Type::quoted && type != Type::flag) ||
           (is_quantity(operand.type) && type == Type::time);
  };
  for (const Operand& operand : {left, right}) {
    if (operand.type == Type::condition) refuse(operand, "A condition cannot be compared.");
  }
  const auto either = [&](Type type) { return left.type == type || right.type == type; };
  Type type = Type::label;
  if (either(Type::flag)) {
    type = Type::flag;
  } else if (either(Type::time) ||
             (!either(Type::label) && (is_quoted_date(left) || is_quoted_date(right)))) {
    type = Type::time;
  } else if (is_quantity(left.type) && is_quantity(right.type)) {
    const auto holds_text = [&](const Operand& column) { return own_type(column) == Type::label; };
    const bool are_columns = is_undecided_column(left) && is_undecided_column(right);
    return are_columns && (holds_text(left) || holds_text(right)) ? Type::label : Type::number;
  }
  if (!fits(left, type) || !fits(right, type)) {
    refuse(right,
           "This cannot be compared with what is on its left, or stand in for it: they differ in "
           "kind.");
  }
  return type;
}

Operand ExpressionBuilder::comparison(Operation operation, Operand left, Operand right) {
  const Type type = common_type(left, right);
  const bool orders = operation != Operation::equal && operation != Operation::not_equal;
  if (orders && (type == Type::label || type == Type::flag)) {
    refuse(right, "Text and flags have no order. Use ==, != or in, and no quotes around a number.");
  }
  settle(left, type);
  settle(right, type);
  return push({operation, {}, {}}, Type::condition, left);
}

Operand ExpressionBuilder::among(const Operand& operand, const std::vector<Operand>& items) {
  const Type type = common_type(operand, items.front());
  Step step{Operation::among, {}, {}};
  for (const Operand& item : items) {
    if (expression_.steps[item.end_step - 1].operation != Operation::constant) {
      refuse(item, "A list holds only numbers, dates or text in quotes.");
    }
    if (common_type(operand, item) != type) refuse(item, "A list holds values of one kind.");
    settle(item, type);
    step.constants.push_back(expression_.steps[item.first_step].constants[0]);
  }
  settle(operand, type);
  expression_.steps.resize(operand.end_step);
  std::ranges::sort(step.constants);
  return push(std::move(step), Type::condition, operand);
}

Operand ExpressionBuilder::is_missing(const Operand& operand) {
  if (operand.type == Type::condition || operand.type == Type::quoted) {
    refuse(operand, "missing() takes a column.");
  }
  // NA is a gap among numbers, but a label among texts.
  const bool as_label = is_undecided_column(operand) &&
                        kind_of(columns_, expression_.steps.back().column) != ColumnKind::number;
  settle(operand, as_label ? Type::label : operand.type);
  return push({Operation::is_missing, {}, {}}, Type::condition, operand);
}

Operand ExpressionBuilder::condition(const Operand& operand) {
  if (operand.type == Type::condition) return operand;
  if (!is_undecided_column(operand) && operand.type != Type::flag) {
    refuse(operand, "This is a value where a condition is needed. Compare it with something.");
  }
  return comparison(Operation::equal, operand, flag(true, operand.at));
}

Operand ExpressionBuilder::logic(Operation operation, const Operand& first) {
  return push({operation, {}, {}}, Type::condition, first);
}

}  // namespace calsweep::input
