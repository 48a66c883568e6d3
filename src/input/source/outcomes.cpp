#include "input/source/outcomes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>

#include "calsweep/error.hpp"

namespace calsweep::input {
namespace {

constexpr auto kNo = static_cast<OutcomeCode>(static_cast<OutcomeCode>(Outcome::no) | kSawNo);
constexpr auto kYes = static_cast<OutcomeCode>(static_cast<OutcomeCode>(Outcome::yes) | kSawYes);
constexpr auto kUnresolved = static_cast<OutcomeCode>(Outcome::unresolved);

struct SignCodes {
  OutcomeCode minus_one, zero, one;
};

/// Returns whether all values are -1, 0 or 1. Unlike looking up a table, this is vectorised.
bool classify_signs(std::span<const std::int8_t> values, SignCodes of,
                    std::span<OutcomeCode> codes) {
  std::uint8_t greatest_plus_one = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const std::int8_t value = values[row];
    codes[row] = value > 0 ? of.one : value < 0 ? of.minus_one : of.zero;
    greatest_plus_one = std::max<std::uint8_t>(greatest_plus_one, value + 1);  // -2 wraps to 255.
  }
  return greatest_plus_one <= 2;
}

}  // namespace

std::optional<double> parse_truth(std::string_view text) {
  for (const std::string_view word : {"true", "yes", "t", "y"}) {
    if (same_word(text, word)) return 1;
  }
  for (const std::string_view word : {"false", "no", "f", "n"}) {
    if (same_word(text, word)) return 0;
  }
  return std::nullopt;
}

std::optional<double> outcome_number(std::string_view text, DecimalMark mark) {
  const auto number = parse_number(text, mark);
  if (!number) return parse_truth(text);
  return number->percent ? number->value / 100 : number->value;
}

OutcomeLabels::OutcomeLabels(std::string_view option) {
  if (option.empty()) return;
  const std::size_t comma = option.find(',');
  if (std::ranges::count(option, ',') == 1) {
    texts_ = {std::string(trimmed(option.substr(0, comma))),
              std::string(trimmed(option.substr(comma + 1)))};
    std::ranges::transform(texts_, numbers_.begin(), [](const std::string& text) {
      return outcome_number(text, DecimalMark::point).value_or(kNoNumber);
    });
    const bool differ = !same_word(texts_[0], texts_[1]) && numbers_[0] != numbers_[1];
    if (differ && !texts_[0].empty() && !texts_[1].empty()) return;
  }
  throw InputError(fmt::format(
      "--outcomes is {}, but must be two different labels, YES,NO, as in --outcomes won,lost.",
      in_quotes(option)));
}

OutcomeCode OutcomeLabels::code_of(double value, double fill) const {
  // Sums, not branches: outcomes are as unpredictable as data can be.
  const bool yes = value == numbers_[0];
  const bool no = value == numbers_[1];
  if (yes | no) [[likely]] {
    return kNo + (kYes - kNo) * static_cast<int>(yes);
  }
  if (is_gap(value) || value == fill) return kUnresolved;
  return value == -1 ? kUnresolved | kSawMinusOne : kSawInvalid;
}

OutcomeCode OutcomeLabels::code_of(std::string_view text, DecimalMark mark) const {
  text = trimmed(text);
  if (same_word(text, texts_[0])) return kYes;
  if (same_word(text, texts_[1])) return kNo;
  if (is_missing_text(text)) return kUnresolved;
  const auto number = outcome_number(text, mark);
  return number ? code_of(*number, kNoNumber) : kSawInvalid;
}

void OutcomeLabels::classify(const Values& values, const ColumnInfo& column,
                             std::span<OutcomeCode> codes) const {
  const double fill = column.fill.value_or(kNoNumber);
  const auto classify_run = [&]<class Value>(std::span<const Value> run) {
    std::array<OutcomeCode, 256> by_byte{};
    if constexpr (std::is_same_v<Value, std::string_view>) {
      std::array<bool, 256> is_known{};
      std::ranges::transform(run, codes.begin(), [&](std::string_view text) {
        if (text.size() != 1) return code_of(text, column.mark);
        const auto byte = static_cast<std::uint8_t>(text[0]);
        if (!is_known[byte]) {
          by_byte[byte] = code_of(text, column.mark);
          is_known[byte] = true;
        }
        return by_byte[byte];
      });
    } else if constexpr (std::is_same_v<Value, std::int8_t>) {
      if (classify_signs(run, {code_of(-1, fill), code_of(0, fill), code_of(1, fill)}, codes))
        return;
      for (int byte = 0; byte < 256; ++byte) {
        by_byte[byte] = code_of(static_cast<std::int8_t>(byte), fill);
      }
      std::ranges::transform(run, codes.begin(), [&](Value value) {
        return by_byte[static_cast<std::uint8_t>(value)];
      });
    } else {
      std::ranges::transform(run, codes.begin(), [&](Value value) {
        return is_gap(value) ? kUnresolved : code_of(static_cast<double>(value), fill);
      });
    }
  };
  std::visit(classify_run, values);
}

}  // namespace calsweep::input
