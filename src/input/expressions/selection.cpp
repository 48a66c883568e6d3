#include "input/expressions/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>
#include <unordered_map>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "input/decode/advice.hpp"
#include "input/expressions/expression_tokens.hpp"
#include "input/expressions/gap_codes.hpp"
#include "input/source/outcomes.hpp"

namespace calsweep::input {
namespace {

using enum Operation;

/// The stack's values stay in the first-level cache.
constexpr std::size_t kBlockRows = 256;

Decimal flag_value(std::string_view text, std::string_view column) {
  const auto number = outcome_number(trimmed(text), DecimalMark::point);
  if (number == 1) return kTicksInOne;
  if (number == 0) return 0;
  if (is_missing_text(trimmed(text))) return kNoDecimal;
  throw InputError(
      fmt::format("An expression uses the column {} as true or false, but it holds {}. Compare it "
                  "with a value.",
                  in_quotes(column), in_quotes(text)));
}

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

/// Beside a probability that was rounded, an equal price must stay equal.
void round_all(Decimals values) {
  for (Number& value : values) {
    if (!is_decimal(value)) value = to_decimal(double_of(value)).value_or(value);
  }
}

bool reads_labels(const Step& step) {
  return step.operation == label_column || step.operation == flag_column;
}

}  // namespace

/// Numbers one chunk's labels so that equal texts get equal values, the expression's texts first.
class Selection::LabelValues {
 public:
  explicit LabelValues(const Expression& expression) {
    for (const std::string& text : expression.texts) number(text);
    seen.resize(texts.size());
    for (const std::size_t made : expression.made_texts) seen[made] = true;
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

  std::vector<std::string_view> texts;
  std::vector<bool> seen;  ///< For each of the expression's texts.

 private:
  Decimal number(std::string_view text) {
    const auto [entry, is_new] = numbers_.emplace(text, texts.size());
    if (is_new) texts.push_back(text);
    if (entry->second < seen.size()) seen[entry->second] = true;
    return entry->second;
  }

  std::unordered_map<std::string_view, std::size_t> numbers_;
};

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

Selection::Truths Selection::apply(const RowChunk& chunk) const {
  refuse_gap_codes(chunk);
  LabelValues labels(expression_);
  std::vector<Truth> rows(chunk.keys.size());
  run(chunk, labels, [&](std::size_t first, Decimals values) {
    std::ranges::transform(values, &rows[first],
                           [](Decimal value) { return static_cast<Truth>(value); });
  });
  return {std::move(rows), std::move(labels.seen)};
}

std::vector<std::string_view> Selection::evaluate(const RowChunk& chunk,
                                                  std::vector<Decimal>& values) const {
  LabelValues labels(expression_);
  values.resize(chunk.keys.size());
  run(chunk, labels,
      [&](std::size_t first, Decimals block) { std::ranges::copy(block, &values[first]); });
  return std::move(labels.texts);
}

void Selection::refuse_gap_codes(const RowChunk& chunk) const {
  const std::vector<Step>& steps = expression_.steps;
  for (std::size_t step = 0; step < steps.size() && !expression_.knows_gaps; ++step) {
    if (steps[step].operation != number_column) continue;
    const std::optional<Number> code = gap_code_in(chunk.decimals[column_of_step_[step]]);
    const auto names_it = [&](const Step& own) { return std::ranges::count(own.constants, code); };
    if (!code || std::ranges::any_of(steps, names_it)) continue;
    RowChunk with_gaps = chunk;
    std::ranges::replace(with_gaps.decimals[column_of_step_[step]], *code, kNoDecimal);
    std::vector<Number> as_values, as_gaps;
    evaluate(chunk, as_values);
    evaluate(with_gaps, as_gaps);
    if (as_values == as_gaps) continue;
    throw InputError(fmt::format(
        "An expression uses the column {0}, which holds {1} and nothing near it. If that stands "
        "for "
        "a gap, pass --missing-label={1}. If it is a value, name it: write {2}({3}, {1}) in the "
        "column's place.",
        in_quotes(steps[step].column), double_of(*code), *code < 0 ? "max" : "min",
        name_in_expression(steps[step].column)));
  }
}

void Selection::run(const RowChunk& chunk, LabelValues& labels,
                    const BlockConsumer& consume) const {
  const std::vector<Step>& steps = expression_.steps;
  std::vector<std::vector<Decimal>> value_of_code(2 * chunk.labels.size() + 2);
  const auto codes_of = [&](std::size_t step) -> std::vector<Decimal>& {
    if (!reads_labels(steps[step])) return value_of_code.back();
    return value_of_code[2 * column_of_step_[step] + (steps[step].operation == flag_column)];
  };
  std::size_t height = 0;
  std::size_t highest = 0;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (steps[step].operation < negate) highest = std::max(highest, ++height);
    if (steps[step].operation >= add) height -= steps[step].operation == choose ? 2 : 1;
    if (reads_labels(steps[step]) && codes_of(step).empty()) {
      codes_of(step) = labels.of(chunk.labels[column_of_step_[step]], steps[step]);
    }
  }

  const bool rounds_columns = std::ranges::count(steps, probability, &Step::operation) > 0;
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
        if (rounds_columns && steps[step].operation == number_column) round_all(level(height - 1));
      } else if (steps[step].operation < add) {
        apply_unary(steps[step], level(height - 1));
      } else if (steps[step].operation < choose) {
        --height;
        apply_binary(steps[step].operation, level(height - 1), level(height));
      } else {
        height -= 2;
        apply_choice(level(height - 1), level(height), level(height + 1));
      }
    }
    consume(first, level(0));
  }
}

}  // namespace calsweep::input
