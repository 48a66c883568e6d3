#include "input/expressions/expression_tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "calsweep/error.hpp"
#include "core/decimal.hpp"
#include "core/printable.hpp"
#include "core/words.hpp"
#include "input/expressions/column_call.hpp"
#include "input/source/time_text.hpp"

namespace calsweep::input {
namespace {

constexpr std::string_view kDigits = "0123456789", kSpaces = " \t\r\n";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// In the shape, 9 stands for any digit.
bool starts_as(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::equal(shape.begin(), shape.end(), text.begin(), [](char wanted, char found) {
           return wanted == '9' ? is_digit(found) : wanted == found;
         });
}

std::size_t span_of(std::string_view text, std::size_t from, std::string_view allowed) {
  return std::min(text.find_first_not_of(allowed, from), text.size());
}

/// Letters of any script. The lead bytes C2 and E2 open signs: no-break space, curly quotes.
std::size_t letter_bytes(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead >= 0x80) return lead == 0xC2 || lead == 0xE2 ? 0 : utf8_character_bytes(text);
  return lead == '_' || ((lead | 0x20) >= 'a' && (lead | 0x20) <= 'z') ? 1 : 0;
}

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  Token next() {
    at_ = span_of(source_, at_, kSpaces);
    const std::string_view rest = source_.substr(at_);
    if (rest.empty()) return take(Token::Kind::end, 0);
    if (starts_as_date(rest)) return date(rest);
    if (starts_as(rest, "9") || starts_as(rest, ".9")) return number(rest);
    if (rest[0] == '"' || rest[0] == '\'' || rest[0] == '`') return quoted(rest);
    return letter_bytes(rest.substr(rest[0] == '.' ? 1 : 0)) > 0 ? word(rest) : symbol(rest);
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    refuse_expression(source_, at_, reason);
  }

  Token take(Token::Kind kind, std::size_t bytes, Decimal value = 0) {
    Token token{kind, at_, std::string(source_.substr(at_, bytes)), value};
    at_ += bytes;
    return token;
  }

  Token date(std::string_view rest) {
    std::size_t end = span_of(rest, 8, kDigits);
    if (starts_as(rest.substr(end), "T9") || starts_as(rest.substr(end), " 99:")) {
      end = span_of(rest, end + 1, "0123456789:.");
      const std::string_view zone = rest.substr(end);
      if (zone.starts_with('Z')) ++end;
      if (starts_as(zone, "+99") || starts_as(zone, "-99")) {
        end = span_of(rest, end + 1, "0123456789:");
      }
    }
    const auto time = parse_time(rest.substr(0, end));
    if (!time) refuse("There is no such date or time.");
    return take(Token::Kind::date, end, seconds_of(*time));
  }

  Token number(std::string_view rest) {
    constexpr std::array kDateShapes = {"9999-9",    "9999/9/9",  "9999/99/9",  "9/9/9999",
                                        "99/9/9999", "9/99/9999", "99/99/9999", "99-99-9999"};
    if (std::ranges::any_of(kDateShapes, [&](auto shape) { return starts_as(rest, shape); })) {
      refuse("Write a date in full, as 2025-04-01, or put spaces around the operator.");
    }
    std::size_t end = span_of(rest, 0, "0123456789.");
    for (const std::string_view exponent : {"e9", "e-9", "e+9", "E9", "E-9", "E+9"}) {
      if (starts_as(rest.substr(end), exponent)) {
        end = span_of(rest, end + exponent.size(), kDigits);
        break;
      }
    }
    if (letter_bytes(rest.substr(end)) > 0) {
      refuse(
          "This is no number. Put text in \"quotes\" and an unusual column name in `backticks`.");
    }
    const std::string_view digits = rest.substr(0, end);
    const auto value = parse_decimal(digits, DecimalMark::point);
    if (!value) refuse("This number is too large.");
    return take(Token::Kind::number, end, *value);
  }

  /// A backslash before the quote or a backslash stands for that character.
  Token quoted(std::string_view rest) {
    std::string text;
    std::size_t end = 1;
    for (; end < rest.size() && rest[end] != rest[0]; ++end) {
      const bool escapes = rest[end] == '\\' && end + 1 < rest.size() &&
                           (rest[end + 1] == rest[0] || rest[end + 1] == '\\');
      text += rest[escapes ? ++end : end];
    }
    if (end == rest.size()) refuse("This quote is never closed.");
    if (text.empty()) refuse("Nothing is between these quotes. To find gaps, use missing(COLUMN).");
    Token token = take(rest[0] == '`' ? Token::Kind::quoted_name : Token::Kind::text, end + 1);
    token.spelling = std::move(text);
    return token;
  }

  /// A name may have dots and indices, as choices[0].prob has.
  Token word(std::string_view rest) {
    std::size_t end = 0;
    for (std::size_t before = rest.size(); std::exchange(before, end) != end;) {
      end = span_of(rest, end + letter_bytes(rest.substr(end)), "0123456789.");
      if (!starts_as(rest.substr(end), "[9") || same_word(rest.substr(0, end), "in")) continue;
      const std::size_t close = span_of(rest, end + 1, kDigits);
      if (rest.substr(close).starts_with(']')) end = close + 1;
    }
    Token name = take(Token::Kind::word, end);
    const auto* const function = std::ranges::find_if(
        ColumnCall::kNames, [&](std::string_view own) { return same_word(own, name.spelling); });
    if (function == ColumnCall::kNames.end() || !accept('(')) return name;
    const auto known = static_cast<ColumnCall::Function>(function - ColumnCall::kNames.begin());
    return {Token::Kind::quoted_name, name.at, call(known).name()};
  }

  bool accept(char sign) {
    at_ = span_of(source_, at_, kSpaces);
    if (!source_.substr(at_).starts_with(sign)) return false;
    ++at_;
    return true;
  }

  /// A number, or a name that may have stars.
  std::string argument(std::string_view usage) {
    at_ = span_of(source_, at_, kSpaces);
    const std::string_view rest = source_.substr(at_);
    if (rest.starts_with('`')) return quoted(rest).spelling;
    const std::size_t end = std::min(rest.find_first_of(",()\"' \t\r\n"), rest.size());
    if (end == 0) refuse(usage);
    return take(Token::Kind::word, end).spelling;
  }

  /// From after its opening bracket.
  ColumnCall call(ColumnCall::Function function) {
    constexpr std::array<std::string_view, 3> kForms = {
        "mean(LIST)", "share_above(LIST, NUMBER or COLUMN)",
        "part(COLUMN, \"SEPARATOR\", N), where N counts from 1, or from -1 at the end"};
    const std::string usage = fmt::format("Write {}. Derive any formula in it as a column first.",
                                          kForms[static_cast<std::size_t>(function)]);
    ColumnCall made = {function, argument(usage)};
    if (function != ColumnCall::Function::mean && !accept(',')) refuse(usage);
    if (function == ColumnCall::Function::share_above) made.threshold = argument(usage);
    if (function == ColumnCall::Function::part) {
      if (!accept('"') && !accept('\'')) refuse(usage);
      made.separator = quoted(source_.substr(--at_)).spelling;
      if (accept(',')) made.place = parse_plain_integer(argument(usage)).value_or(0);
      if (made.place == 0) refuse(usage);
    }
    if (!accept(')')) refuse(usage);
    return made;
  }

  Token symbol(std::string_view rest) {
    for (const std::string_view sign : {"<=", ">=", "==", "!=", "<>", "<", ">", "=", "+", "-", "*",
                                        "/", "(", ")", "[", "]", ","}) {
      if (rest.starts_with(sign)) return take(Token::Kind::symbol, sign.size());
    }
    if (std::string_view("&|!~").find(rest[0]) != std::string_view::npos) {
      refuse("Join conditions with the words and, or, not.");
    }
    if (rest[0] == '%') refuse("Write a share as a plain number: 0.05, not 5%.");
    refuse("This character means nothing here. Quotes, spaces and operators are the plain ones.");
  }

  std::string_view source_;
  std::size_t at_ = 0;
};

std::size_t characters_in(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

}  // namespace

bool starts_as_date(std::string_view text) { return starts_as(text, "9999-99-99"); }

std::vector<Token> tokens_of(std::string_view source) {
  Lexer lexer(source);
  std::vector<Token> tokens = {lexer.next()};
  while (tokens.back().kind != Token::Kind::end) tokens.push_back(lexer.next());
  return tokens;
}

void refuse_expression(std::string_view source, std::size_t at, std::string_view reason) {
  constexpr std::size_t kContext = 60;
  std::size_t start = at - std::min(at, kContext);
  std::size_t end = std::min(source.size(), at + kContext);
  while (start < at && continues_character(source[start])) ++start;
  while (end < source.size() && end > at && continues_character(source[end])) --end;
  const auto shown = [&](std::size_t from, std::size_t to) {
    std::string part(source.substr(from, to - from));
    std::ranges::replace_if(
        part, [](char byte) { return byte == '\n' || byte == '\r' || byte == '\t'; }, ' ');
    return printable(part);
  };
  const std::string before = (start > 0 ? "..." : "") + shown(start, at);
  throw InputError(fmt::format(
      "character {}: {}\n  {}{}{}\n  {}^", characters_in(source.substr(0, at)) + 1, reason, before,
      shown(at, end), end < source.size() ? "..." : "", std::string(characters_in(before), ' ')));
}

}  // namespace calsweep::input
