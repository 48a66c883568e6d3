// The one scanner of CSV quotes, which both cutting blocks and splitting fields follow.
#pragma once

#include <cstddef>
#include <string_view>

#include "input/formats/text/word.hpp"

namespace calsweep::input {

inline constexpr std::size_t kNowhere = std::string_view::npos;

/// By default there are no fields, only lines.
struct Dialect {
  char delimiter = '\0';
  char quote = '\0';
  bool aligned = false;  ///< Any run of spaces and tabs is one delimiter.

  [[nodiscard]] bool delimits(char letter) const {
    return letter == delimiter || (aligned && letter == '\t');
  }
  [[nodiscard]] bool ends_field(char letter) const {
    return delimits(letter) || letter == '\n' || letter == '\r';
  }
};

inline bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

struct QuotedField {
  std::size_t open = kNowhere;
  std::size_t close = kNowhere;
  bool sound = false;       ///< It is closed, and only blanks follow in the field.
  bool has_quotes = false;  ///< Which are doubled.
};

/// The first one at or after `from`, which lies outside quotes. A quote that does not start its
/// field, as in 5" disk, is a letter like any other.
[[gnu::always_inline]] inline QuotedField next_quoted_field(std::string_view text, std::size_t from,
                                                            const Dialect& dialect) {
  const auto meets_edge = [&](std::size_t at, std::ptrdiff_t step) {
    if (at + step < text.size() && text[at + step] == dialect.delimiter) return true;
    for (at += step; at < text.size() && !dialect.ends_field(text[at]); at += step) {
      if (!is_blank(text[at])) return false;
    }
    return true;
  };
  const auto find_quote = [&] {  // It is often too near to be worth a call.
    const auto near =
        from + 8 <= text.size() ? Word(text.data() + from).equal_to(dialect.quote) : 0;
    return near != 0 ? from + Word::first_of(near) : text.find(dialect.quote, from);
  };
  QuotedField field;
  if (dialect.quote == '\0') return field;
  do {
    field.open = find_quote();
    if (field.open == kNowhere) return field;
    from = field.open + 1;
  } while (!meets_edge(field.open, -1));
  while ((field.close = find_quote()) != kNowhere) {
    if (field.close + 1 == text.size() || text[field.close + 1] != dialect.quote) {
      field.sound = meets_edge(field.close, 1);
      break;
    }
    field.has_quotes = true;
    from = field.close + 2;
  }
  return field;
}

}  // namespace calsweep::input
