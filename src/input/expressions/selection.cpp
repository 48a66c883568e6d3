#include "input/expressions/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>
#include <unordered_map>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "input/expressions/expression_tokens.hpp"

namespace calsweep::input {
namespace {

using enum Operation;
using Decimals = std::span<Decimal>;

/// The stack's values stay in the first-level cache.
constexpr std::size_t kBlockRows = 256;
constexpr Decimal kLargest = Decimal{10'000'000'000'000'000'000U} * kTicksInOne;

constexpr Decimal as_value(Truth truth) { return static_cast<Decimal>(truth); }
constexpr Decimal as_value(bool holds) { return as_value(holds ? Truth::yes : Truth::no); }
constexpr Decimal size_of(Decimal value) { return value < 0 ? -value : value; }

/// Half to even.
template <class Unsigned>
Unsigned rounded_quotient(Unsigned dividend, Unsigned divisor) {
  const Unsigned quotient = dividend / divisor;
  const Unsigned remainder = dividend - quotient * divisor;
  return quotient + (remainder + (quotient & 1) > divisor - remainder ? 1 : 0);
}

/// first * second / divisor, rounded. Missing if it is undefined or larger than a column may be.
Decimal scaled(Decimal first, Decimal second, Decimal divisor) {
  Decimal product = 0;
  if (divisor == 0 || __builtin_mul_overflow(first, second, &product)) return kNoDecimal;
  const UInt128 dividend = product < 0 ? -static_cast<UInt128>(product) : product;
  const auto by = static_cast<UInt128>(size_of(divisor));
  const UInt128 size = (dividend | by) >> 64 == 0 ? rounded_quotient<std::uint64_t>(dividend, by)
                                                  : rounded_quotient(dividend, by);
  if (size > kLargest) return kNoDecimal;
  return (product < 0) == (divisor < 0) ? static_cast<Decimal>(size) : -static_cast<Decimal>(size);
}

void apply_unary(const Step& step, Decimals values) {
  const auto each = [&](Decimal if_missing, auto function) {
    for (Decimal& value : values) value = value == kNoDecimal ? if_missing : function(value);
  };
  switch (step.operation) {
    case negate:
      return each(kNoDecimal, std::negate());
    case absolute:
      return each(kNoDecimal, [](Decimal value) { return size_of(value); });
    case among:
      return each(as_value(Truth::unknown), [&](Decimal value) {
        return as_value(std::binary_search(step.constants.begin(), step.constants.end(), value));
      });
    case is_missing:
      return each(as_value(true), [](Decimal) { return as_value(false); });
    default:
      return each(kNoDecimal, [](Decimal truth) { return as_value(true) - truth; });
  }
}

void apply_binary(Operation operation, Decimals left, Decimals right) {
  const auto each = [&](auto function, Decimal if_missing = kNoDecimal) {
    for (std::size_t row = 0; row < left.size(); ++row) {
      const bool missing = left[row] == kNoDecimal || right[row] == kNoDecimal;
      left[row] = missing ? if_missing : function(left[row], right[row]);
    }
  };
  const auto compare = [&](auto holds) {
    each([&](Decimal a, Decimal b) { return as_value(holds(a, b)); }, as_value(Truth::unknown));
  };
  switch (operation) {
    case add:
      return each(std::plus());
    case subtract:
      return each(std::minus());
    case multiply:
      return each([](Decimal a, Decimal b) { return scaled(a, b, kTicksInOne); });
    case divide:
      return each([](Decimal a, Decimal b) { return scaled(a, kTicksInOne, b); });
    case minimum:
    case logical_and:
      return each([](Decimal a, Decimal b) { return std::min(a, b); });
    case maximum:
    case logical_or:
      return each([](Decimal a, Decimal b) { return std::max(a, b); });
    case less:
      return compare(std::less());
    case less_or_equal:
      return compare(std::less_equal());
    case greater:
      return compare(std::greater());
    case greater_or_equal:
      return compare(std::greater_equal());
    case equal:
      return compare(std::equal_to());
    default:
      return compare(std::not_equal_to());
  }
}

Decimal flag_value(std::string_view text, std::string_view column) {
  const auto is = [&](std::string_view word) { return same_word(text, word); };
  if (is("1") || is("1.0") || is("true") || is("yes")) return kTicksInOne;
  if (is("0") || is("0.0") || is("false") || is("no")) return 0;
  throw InputError(fmt::format(
      "A population uses the column \"{}\" as true or false, but it holds \"{}\". Compare it with "
      "a value.",
      column, text));
}

/// Numbers one chunk's labels so that equal texts get equal values, the expression's texts first.
class LabelValues {
 public:
  explicit LabelValues(const std::vector<std::string>& texts) : seen_(texts.size()) {
    for (const std::string& text : texts) numbers_.emplace(text, numbers_.size());
  }

  std::vector<Decimal> of(const LabelColumn& labels, const Step& step) {
    std::vector<Decimal> values;
    values.reserve(labels.texts.size());
    for (const std::string& text : labels.texts) {
      values.push_back(text.empty()                    ? kNoDecimal
                       : step.operation == flag_column ? flag_value(text, step.column)
                                                       : number(text));
    }
    return values;
  }

  [[nodiscard]] const std::vector<bool>& seen() const { return seen_; }

 private:
  Decimal number(std::string_view text) {
    const std::size_t number = numbers_.emplace(text, numbers_.size()).first->second;
    if (number < seen_.size()) seen_[number] = true;
    return number;
  }

  std::unordered_map<std::string_view, std::size_t> numbers_;
  std::vector<bool> seen_;
};

void load(const Step& step, const RowChunk& chunk, std::size_t column,
          const std::vector<Decimal>& value_of_code, std::size_t first_row, Decimals values) {
  const auto from = [&](const auto& cells, auto decode) {
    const auto first = cells.begin() + static_cast<std::ptrdiff_t>(first_row);
    std::transform(first, first + std::ssize(values), values.begin(), decode);
  };
  switch (step.operation) {
    case constant:
      return std::fill(values.begin(), values.end(), step.constants[0]);
    case probability:
      return from(chunk.keys, [scale = static_cast<std::int64_t>(step.constants[0])](auto key) {
        return is_forecast(key) ? Decimal{tick_of(key) * scale} : kNoDecimal;
      });
    case number_column:
      return from(chunk.decimals[column], std::identity());
    case time_column:
      return from(chunk.times[column],
                  [](Time time) { return time == kNoTime ? kNoDecimal : seconds_of(time); });
    default:
      return from(chunk.labels[column].codes, [&](auto code) { return value_of_code[code]; });
  }
}

bool reads_labels(const Step& step) {
  return step.operation == label_column || step.operation == flag_column;
}

}  // namespace

std::size_t place_of_column(std::vector<std::string>& names, std::string_view name) {
  const auto known = std::ranges::find_if(
      names, [&](const std::string& other) { return same_word(trimmed(other), trimmed(name)); });
  const auto place = static_cast<std::size_t>(known - names.begin());
  if (known == names.end()) names.emplace_back(name);
  return place;
}

Selection::Selection(Expression expression, ExtraColumns& columns)
    : expression_(std::move(expression)) {
  for (const Step& step : expression_.steps) {
    std::vector<std::string>* names = step.operation == number_column ? &columns.decimals
                                      : step.operation == time_column ? &columns.times
                                      : reads_labels(step)            ? &columns.labels
                                                                      : nullptr;
    column_of_step_.push_back(names != nullptr ? place_of_column(*names, step.column) : 0);
  }
}

Selection::Verdicts Selection::apply(const RowChunk& chunk) const {
  const std::vector<Step>& steps = expression_.steps;
  LabelValues labels(expression_.texts);
  std::vector<std::vector<Decimal>> value_of_code(2 * chunk.labels.size() + 2);
  const auto codes_of = [&](std::size_t step) -> std::vector<Decimal>& {
    if (!reads_labels(steps[step])) return value_of_code.back();
    return value_of_code[2 * column_of_step_[step] + (steps[step].operation == flag_column)];
  };
  std::size_t height = 0;
  std::size_t highest = 0;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (steps[step].operation < negate) highest = std::max(highest, ++height);
    if (steps[step].operation >= add) --height;
    if (reads_labels(steps[step]) && codes_of(step).empty()) {
      codes_of(step) = labels.of(chunk.labels[column_of_step_[step]], steps[step]);
    }
  }

  Verdicts verdicts{std::vector<Truth>(chunk.keys.size()), labels.seen()};
  std::vector<Decimal> stack(highest * kBlockRows);
  for (std::size_t first = 0; first < chunk.keys.size(); first += kBlockRows) {
    const std::size_t rows = std::min(kBlockRows, chunk.keys.size() - first);
    const auto level = [&](std::size_t at) {
      return Decimals(stack).subspan(at * kBlockRows, rows);
    };
    height = 0;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      if (steps[step].operation < negate) {
        load(steps[step], chunk, column_of_step_[step], codes_of(step), first, level(height++));
      } else if (steps[step].operation < add) {
        apply_unary(steps[step], level(height - 1));
      } else {
        --height;
        apply_binary(steps[step].operation, level(height - 1), level(height));
      }
    }
    for (std::size_t row = 0; row < rows; ++row) {
      verdicts.rows[first + row] = static_cast<Truth>(stack[row]);
    }
  }
  return verdicts;
}

}  // namespace calsweep::input
