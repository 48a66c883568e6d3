// Recursive descent. From loosest to tightest: or, and, not, comparisons and in, + -, * /, sign.
#include <fmt/format.h>

#include <initializer_list>
#include <optional>
#include <utility>

#include "core/cell_text.hpp"
#include "input/expressions/expression_builder.hpp"

namespace calsweep::input {
namespace {

using enum Operation;

class Parser {
 public:
  Parser(std::string_view source, const InputPlan& input, std::span<const ListedColumn> columns)
      : source_(source), tokens_(tokens_of(source)), builder_(source, input, columns) {}

  Expression whole() {
    const Operand operand = disjunction();
    if (peek().kind != Token::Kind::end) {
      refuse("Expected an operator, and, or, or the end. A name with spaces goes in `backticks`.");
    }
    builder_.condition(operand);
    return builder_.finish();
  }

 private:
  using Spellings = std::initializer_list<std::pair<std::string_view, Operation>>;

  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  [[noreturn]] void refuse(std::string_view reason) const {
    refuse_expression(source_, peek().at, reason);
  }

  [[nodiscard]] bool sees(std::string_view spelling) const {
    return (peek().kind == Token::Kind::word || peek().kind == Token::Kind::symbol) &&
           same_word(peek().spelling, spelling);
  }

  bool accept(std::string_view spelling) {
    if (!sees(spelling)) return false;
    ++next_;
    return true;
  }

  std::optional<Operation> accept_one(Spellings spellings) {
    for (const auto& [spelling, operation] : spellings) {
      if (accept(spelling)) return operation;
    }
    return std::nullopt;
  }

  void expect(std::string_view spelling) {
    if (!accept(spelling)) refuse(fmt::format("Expected \"{}\".", spelling));
  }

  /// Every recursion passes through here.
  Operand nested(Operand (Parser::*part)()) {
    if (++nesting_ > kMaxExpressionNesting) {
      refuse(fmt::format("This is nested deeper than the limit of {}.", kMaxExpressionNesting));
    }
    const Operand operand = (this->*part)();
    --nesting_;
    return operand;
  }

  Operand joined(std::string_view word, Operation operation, Operand (Parser::*part)()) {
    Operand left = (this->*part)();
    while (accept(word)) {
      builder_.condition(left);
      builder_.condition((this->*part)());
      left = builder_.logic(operation, left);
    }
    return left;
  }

  Operand disjunction() { return joined("or", logical_or, &Parser::conjunction); }
  Operand conjunction() { return joined("and", logical_and, &Parser::negation); }

  Operand negation() {
    if (!accept("not")) return comparison();
    return builder_.logic(logical_not, builder_.condition(nested(&Parser::negation)));
  }

  std::optional<Operation> accept_comparison() {
    return accept_one({{"<", less},
                       {"<=", less_or_equal},
                       {">", greater},
                       {">=", greater_or_equal},
                       {"==", equal},
                       {"=", equal},
                       {"!=", not_equal},
                       {"<>", not_equal}});
  }

  Operand comparison() {
    const Operand left = sum();
    if (accept("in")) return list(left);
    if (accept("not")) {
      expect("in");
      return builder_.logic(logical_not, list(left));
    }
    auto operation = accept_comparison();
    if (!operation) return left;
    Operand right = sum();
    Operand chain = builder_.comparison(*operation, left, right);
    while ((operation = accept_comparison())) {
      const Operand middle = builder_.repeat(right);
      right = sum();
      builder_.comparison(*operation, middle, right);
      chain = builder_.logic(logical_and, chain);
    }
    return chain;
  }

  Operand list(const Operand& operand) {
    const bool square = accept("[");
    if (!square) expect("(");
    std::vector<Operand> items = {signed_value()};
    while (accept(",")) items.push_back(signed_value());
    expect(square ? "]" : ")");
    return builder_.among(operand, items);
  }

  Operand folded(Spellings spellings, Operand (Parser::*part)()) {
    Operand left = (this->*part)();
    while (const auto operation = accept_one(spellings)) {
      left = builder_.arithmetic(*operation, left, (this->*part)());
    }
    return left;
  }

  Operand sum() { return folded({{"+", add}, {"-", subtract}}, &Parser::product); }
  Operand product() { return folded({{"*", multiply}, {"/", divide}}, &Parser::signed_value); }

  Operand signed_value() {
    if (accept("-")) return builder_.arithmetic(negate, nested(&Parser::signed_value));
    accept("+");
    return value();
  }

  Operand value() {
    const Token& token = peek();
    if (accept("(")) {
      const Operand inner = nested(&Parser::disjunction);
      expect(")");
      return inner;
    }
    if (accept("true")) return builder_.flag(true, token.at);
    if (accept("false")) return builder_.flag(false, token.at);
    if (token.kind == Token::Kind::symbol || token.kind == Token::Kind::end || sees("and") ||
        sees("or") || sees("not") || sees("in")) {
      refuse("Expected a column, a number, a date or text in quotes.");
    }
    ++next_;
    if (token.kind == Token::Kind::word && accept("(")) return call(token);
    const bool is_name = token.kind == Token::Kind::word || token.kind == Token::Kind::quoted_name;
    return is_name ? builder_.column(token) : builder_.literal(token);
  }

  Operand call(const Token& function) {
    const auto is = [&](std::string_view name) { return same_word(function.spelling, name); };
    const auto argument = [&] { return nested(&Parser::sum); };
    Operand result;
    if (is("min") || is("max")) {
      result = argument();
      expect(",");
      do {
        result = builder_.arithmetic(is("min") ? minimum : maximum, result, argument());
      } while (accept(","));
    } else if (is("abs")) {
      result = builder_.arithmetic(absolute, argument());
    } else if (is("missing")) {
      result = builder_.is_missing(argument());
    } else if (is("number") || is("date") || is("text")) {
      const Operand::Type type = is("number") ? Operand::Type::number
                                 : is("date") ? Operand::Type::time
                                              : Operand::Type::label;
      result = builder_.read_as(type, argument());
    } else {
      refuse_expression(source_, function.at,
                        "The functions are abs, min, max, missing, number, date and text.");
    }
    expect(")");
    result.at = function.at;
    return result;
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int nesting_ = 0;
  ExpressionBuilder builder_;
};

}  // namespace

Expression parse_expression(std::string_view source, const InputPlan& input,
                            std::span<const ListedColumn> columns) {
  if (source.size() > kMaxExpressionBytes) {
    refuse_expression(source, kMaxExpressionBytes,
                      fmt::format("An expression may have at most {} bytes.", kMaxExpressionBytes));
  }
  return Parser(source, input, columns).whole();
}

}  // namespace calsweep::input
