// A column that a formula makes of others.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "input/decode/advice.hpp"
#include "input/decode/cells.hpp"
#include "input/decode/columns.hpp"
#include "input/expressions/selection.hpp"
#include "input/reshape/stage.hpp"
#include "input/reshape/stages.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

/// As integers if all are whole, so that long identifiers stay exact.
Values as_numbers(std::span<const Decimal> values, ValueBuffer& buffer) {
  const auto is_whole = [](Decimal value) {
    return value == kNoDecimal ||
           (is_decimal(value) && value % kTicksInOne == 0 && value / kTicksInOne <= INT64_MAX &&
            value / kTicksInOne > INT64_MIN);
  };
  const auto is_long = [](Decimal value) {
    return value != kNoDecimal && (value < 0 ? -value : value) > Decimal{1} << 53;
  };
  if (std::ranges::any_of(values, is_long) && std::ranges::all_of(values, is_whole)) {
    buffer.integers.resize(values.size());
    std::ranges::transform(values, buffer.integers.begin(), [](Decimal value) {
      return value == kNoDecimal ? kNoInteger : static_cast<std::int64_t>(value / kTicksInOne);
    });
    return buffer.integers;
  }
  buffer.numbers.resize(values.size());
  std::ranges::transform(values, buffer.numbers.begin(), [](Number value) {
    return value == kNoDecimal ? kNoNumber : double_of(value);
  });
  return buffer.numbers;
}

Values as_times(std::span<const Decimal> values, ValueBuffer& buffer) {
  buffer.integers.resize(values.size());
  std::ranges::transform(values, buffer.integers.begin(), [](Number value) {
    if (!is_decimal(value)) value = to_decimal(double_of(value)).value_or(kFloating);
    // What is beyond the calendar stays so, and is refused where it is read.
    return value == kNoDecimal
               ? kNoInteger
               : static_cast<Time>(std::clamp<Decimal>(value / 1000, -INT64_MAX, INT64_MAX));
  });
  return buffer.integers;
}

Values as_texts(std::span<const Decimal> values, std::span<const std::string_view> texts,
                ValueBuffer& buffer) {
  buffer.texts.resize(values.size());
  std::ranges::transform(values, buffer.texts.begin(), [&](Decimal value) {
    return value == kNoDecimal ? std::string_view() : texts[value];
  });
  return buffer.texts;
}

/// Rounding must not make a certainty of a finite logit or logarithm.
void keep_uncertain(std::span<Number> probabilities, Operation last) {
  for (Number& value : probabilities) {
    if (value == kNoDecimal) continue;
    if (is_less(value, 1)) value = 1;
    if (last == Operation::expit && is_less(kTicksInOne - 1, value)) value = kTicksInOne - 1;
  }
}

/// A formula, and its columns in the order labels, times, numbers.
struct Formula {
  std::string subject;  ///< For messages.
  const Source& source;
  StageContext context;
  ExtraColumns names;
  std::optional<Selection> selection;
  std::vector<ColumnRequest> inputs;
  bool stays_uncertain = false;  ///< It is a probability that is an exp or an expit.

  [[nodiscard]] const ColumnInfo& column(std::size_t input) const {
    return source.columns[inputs[input].column];
  }
};

/// One thread's work.
class Evaluation {
 public:
  explicit Evaluation(const Formula& formula) : formula_(formula) {
    chunk_.labels.resize(formula.names.labels.size());
    chunk_.times.resize(formula.names.times.size());
    chunk_.decimals.resize(formula.names.decimals.size());
  }

  Values of(const ColumnBatch& batch) {
    chunk_.keys.resize(batch.rows);
    unreadable_.clear();
    std::size_t input = 0;
    for (LabelColumn& labels : chunk_.labels) read_labels(batch, input++, labels);
    for (std::vector<Time>& times : chunk_.times) read_times(batch, input++, times);
    for (std::vector<Decimal>& numbers : chunk_.decimals) read_numbers(batch, input++, numbers);
    const Selection& selection = formula_.selection.value();
    selection.refuse_gap_codes(chunk_);
    const std::vector<std::string_view> texts = selection.evaluate(chunk_, values_);
    if (!unreadable_.empty()) refuse_if_they_matter(batch, selection);
    if (formula_.stays_uncertain)
      keep_uncertain(values_, selection.expression().steps.back().operation);
    const ColumnKind kind = selection.expression().kind;
    if (kind == ColumnKind::text) return as_texts(values_, texts, buffer_);
    return kind == ColumnKind::time ? as_times(values_, buffer_) : as_numbers(values_, buffer_);
  }

 private:
  void read_labels(const ColumnBatch& batch, std::size_t input, LabelColumn& labels) {
    decode_labels(batch.columns[input], formula_.column(input),
                  formula_.context.settings.plan.missing_label, labels);
    const auto gap = std::ranges::find_if(labels.texts, looks_like_gap);
    if (gap == labels.texts.end() ||
        formula_.selection.value().expression().kind == ColumnKind::text)
      return;
    const auto first = std::ranges::find(labels.codes, gap - labels.texts.begin());
    formula_.context.note(&ReshapeDoubts::label, 1, batch.place(first - labels.codes.begin()),
                          *gap);
  }

  void read_times(const ColumnBatch& batch, std::size_t input, std::vector<Time>& times) {
    const Values& values = batch.columns[input];
    const TimeForms forms =
        decode_times(values, formula_.column(input), formula_.context.settings, times);
    for (const std::size_t row : forms.unreadable) unreadable_.emplace_back(row, input);
    const std::vector<std::size_t>& doubtful =
        forms.early_numbers.empty() && forms.plain_numbers == 0 ? forms.packed_numbers
                                                                : forms.early_numbers;
    if (doubtful.empty()) return;
    formula_.context.note(&ReshapeDoubts::time, 1, batch.place(doubtful[0]),
                          label_at(values, doubtful[0], formula_.column(input)));
  }

  void read_numbers(const ColumnBatch& batch, std::size_t input, std::vector<Decimal>& numbers) {
    const ColumnInfo& column = formula_.column(input);
    for (const std::size_t row : decode_decimals(
             batch.columns[input], column, formula_.context.settings.plan.missing_label, numbers))
      unreadable_.emplace_back(row, input);
    const Decimal fill = to_number(gap_fill(column), column.precision).value_or(kNoDecimal);
    if (fill != kNoDecimal) std::ranges::replace(numbers, fill, kNoDecimal);
  }

  /// A cell that cannot be read is harmless where `if` passes it by: there, a value in its place
  /// gives what a gap did.
  void refuse_if_they_matter(const ColumnBatch& batch, const Selection& selection) {
    const std::size_t first_time = chunk_.labels.size();
    const std::size_t first_number = first_time + chunk_.times.size();
    for (const auto& [row, input] : unreadable_) {
      if (input < first_number) chunk_.times[input - first_time][row] = 0;
      if (input >= first_number) chunk_.decimals[input - first_number][row] = kTicksInOne / 2;
    }
    std::vector<Decimal> filled;
    selection.evaluate(chunk_, filled);
    std::ranges::sort(unreadable_);
    for (const auto& [row, input] : unreadable_) {
      if (filled[row] == values_[row]) continue;
      const ColumnInfo& column = formula_.column(input);
      const std::string cell = label_at(batch.columns[input], row, column);
      throw InputError(fmt::format(
          "{}, column {}, {}: {} is no {}, which {} needs.{} To pass such rows by, write "
          "if(CONDITION, VALUE, missing).",
          formula_.source.name, in_quotes(column.name),
          place_text(formula_.source.is_text, batch.place(row)), in_quotes(cell),
          input < first_number ? "time" : "number", formula_.subject,
          input < first_number ? time_advice(cell) : mark_advice(cell)));
    }
  }

  const Formula& formula_;
  RowChunk chunk_;
  std::vector<std::pair<std::size_t, std::size_t>> unreadable_;  ///< Rows and inputs.
  std::vector<Decimal> values_;
  ValueBuffer buffer_;
};

class DerivedColumn final : public Stage {
 public:
  DerivedColumn(SourcePointer source, const std::string& column, const std::string& text,
                const StageContext& context)
      : Stage(std::move(source)),
        formula_{"--derive " + in_quotes(column), inner(), context, {}, {}, {}} {
    try {
      bind(text);
    } catch (const InputError& error) {
      throw InputError(fmt::format("In {}, {}", formula_.subject, error.what()));
    }
    const Operation last = formula_.selection.value().expression().steps.back().operation;
    formula_.stays_uncertain = alike_names(column, context.settings.plan.probability) &&
                               (last == Operation::exponential || last == Operation::expit);
    ColumnInfo made = described(column, formula_.selection.value().expression().kind);
    made.mark = context.settings.mark;
    made.date_order = context.settings.date_order;
    for (std::size_t input = 0; input < formula_.names.labels.size(); ++input) {
      if (made.mark == DecimalMark::unknown) made.mark = formula_.column(input).mark;
    }
    add(std::move(made));
  }

 private:
  void bind(const std::string& text) {
    std::vector<ListedColumn> kinds;
    for (const std::string& named : columns_named_in(text)) {
      const std::size_t column = find_column(inner(), named, "").column;
      inner().sample_column(column);
      kinds.push_back({named, inner().columns[column].kind});
    }
    ExtraColumns& names = formula_.names;
    formula_.selection.emplace(parse_formula(text, formula_.context.settings.plan, kinds), names);
    for (const auto* list : {&names.labels, &names.times, &names.decimals}) {
      for (const std::string& named : *list) {
        formula_.inputs.push_back(find_column(inner(), named, ""));
        if (list == &names.times) require_times(inner(), formula_.inputs.back());
      }
    }
  }

  std::optional<Needs> prepare(std::span<const ColumnRequest> wanted) override {
    if (wanted.empty()) return {};
    const bool is_outcome = std::ranges::any_of(wanted, &ColumnRequest::is_outcome);
    for (ColumnRequest& input : formula_.inputs) input.is_outcome = is_outcome;
    // A label of its own in every row takes a string, and an entry in two tables.
    return Needs{formula_.inputs,
                 64 + 16 * formula_.inputs.size() + 160 * formula_.names.labels.size()};
  }

  [[nodiscard]] Worker make_worker() const override {
    return [evaluation = Evaluation(formula_)](const ColumnBatch& batch, const Emit& emit) mutable {
      emit({std::array{evaluation.of(batch)}});
    };
  }

  Formula formula_;
};

}  // namespace

SourcePointer with_derived(SourcePointer source, const std::string& column,
                           const std::string& formula, const StageContext& context) {
  return std::make_unique<DerivedColumn>(std::move(source), column, formula, context);
}

}  // namespace calsweep::input
