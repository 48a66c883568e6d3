// An expression's text as tokens.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/decimal.hpp"
#include "core/time.hpp"

namespace calsweep::input {

struct Token {
  enum class Kind { number, date, text, word, quoted_name, symbol, end };
  Kind kind = Kind::end;
  std::size_t at = 0;  ///< In bytes.
  std::string spelling;
  Decimal value = 0;  ///< Of a number or a date.
};

/// The last token is `end`. Throws InputError.
std::vector<Token> tokens_of(std::string_view source);

/// Throws InputError with the source and a mark under the byte `at`.
[[noreturn]] void refuse_expression(std::string_view source, std::size_t at,
                                    std::string_view reason);

/// Whether the text starts as YYYY-MM-DD does.
bool starts_as_date(std::string_view text);

inline Decimal seconds_of(Time time) { return Decimal{time} * 1000; }

}  // namespace calsweep::input
