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

bool is_symbol(const Token& token, std::string_view spelling) {
  return token.kind == Token::Kind::symbol && token.spelling == spelling;
}

/// Only as a whole argument after a comma, so that a column may still have the name.
bool is_missing_value(const std::vector<Token>& tokens, std::size_t at) {
  return tokens[at].kind == Token::Kind::word && same_word(tokens[at].spelling, "missing") &&
         at > 0 && is_symbol(tokens[at - 1], ",") &&
         (is_symbol(tokens[at + 1], ",") || is_symbol(tokens[at + 1], ")"));
}

std::vector<Token> checked_tokens(std::string_view source) {
  if (source.size() > kMaxExpressionBytes) {
    refuse_expression(source, kMaxExpressionBytes,
                      fmt::format("An expression may have at most {} bytes.", kMaxExpressionBytes));
  }
  return tokens_of(source);
}

class Parser {
 public:
  Parser(std::string_view source, const InputPlan& input, std::span<const ListedColumn> columns)
      : source_(source), tokens_(checked_tokens(source)), builder_(source, input, columns) {}

  Expression condition() {
    builder_.condition(whole());
    return builder_.finish();
  }

  Expression formula() { return builder_.finish_formula(whole()); }

 private:
  using Spellings = std::initializer_list<std::pair<std::string_view, Operation>>;

  Operand whole() {
    const Operand operand = disjunction();
    if (peek().kind != Token::Kind::end) {
      refuse("Expected an operator, and, or, or the end. A name with spaces goes in `backticks`.");
    }
    return operand;
  }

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

  /// A comma, and one of the two values of an `if`.
  Operand branch() {
    expect(",");
    if (is_missing_value(tokens_, next_)) return builder_.missing(tokens_[next_++].at);
    return builder_.value(nested(&Parser::disjunction));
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
    } else if (is("exp") || is("expit")) {
      result = builder_.function(is("exp") ? exponential : expit, argument());
    } else if (is("days")) {
      result = builder_.days(argument());
    } else if (is("if")) {
      const Operand test = builder_.condition(nested(&Parser::disjunction));
      const Operand first = branch();
      result = builder_.choice(test, first, branch());
    } else if (is("cut")) {
      result = argument();
      expect(",");
      std::vector<Operand> edges = {nested(&Parser::signed_value)};
      while (accept(",")) edges.push_back(nested(&Parser::signed_value));
      result = builder_.cut(result, edges);
    } else if (is("missing")) {
      result = builder_.is_missing(argument());
    } else if (is("number") || is("date") || is("text")) {
      const Operand::Type type = is("number") ? Operand::Type::number
                                 : is("date") ? Operand::Type::time
                                              : Operand::Type::label;
      result = builder_.read_as(type, argument());
    } else {
      refuse_expression(source_, function.at,
                        "The functions are if, cut, days, exp, expit, abs, min, max, missing, "
                        "number, date, text, part, mean and share_above.");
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
  return Parser(source, input, columns).condition();
}

Expression parse_formula(std::string_view source, const InputPlan& input,
                         std::span<const ListedColumn> columns) {
  InputPlan plain = input;
  plain.probability = plain.outcome = "";
  return Parser(source, plain, columns).formula();
}

std::vector<std::string> columns_named_in(std::string_view source) {
  const std::vector<Token> tokens = checked_tokens(source);
  std::vector<std::string> names;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const auto is = [&](std::string_view word) { return same_word(tokens[at].spelling, word); };
    const bool is_language = is("and") || is("or") || is("not") || is("in") || is("true") ||
                             is("false") || is_symbol(tokens[at + 1], "(") ||
                             is_missing_value(tokens, at);
    if (tokens[at].kind == Token::Kind::quoted_name ||
        (tokens[at].kind == Token::Kind::word && !is_language)) {
      names.push_back(tokens[at].spelling);
    }
  }
  return names;
}

}  // namespace calsweep::input
