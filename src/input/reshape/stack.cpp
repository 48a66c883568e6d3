// A row for each forecaster and class, out of a row with a column for each.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "input/decode/cells.hpp"
#include "input/decode/labels.hpp"
#include "input/reshape/class_values.hpp"
#include "input/reshape/forecaster_columns.hpp"
#include "input/reshape/stage.hpp"
#include "input/reshape/stages.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

constexpr double kSumTolerance = 0.05;
constexpr std::size_t kOpenClass = SIZE_MAX;
constexpr std::size_t kNoSuchClass = SIZE_MAX - 1;

/// The class that an outcome names: by its text, or else by its index. Classes that are themselves
/// numbers or truth values go by those, and never by their places.
std::size_t class_named(std::string_view text, std::span<const std::string> classes,
                        DecimalMark mark) {
  text = trimmed(text);
  const auto place_of = [&](const auto& is_meant) -> std::size_t {
    const auto found = std::ranges::find_if(classes, is_meant);
    return found == classes.end() ? kNoSuchClass : found - classes.begin();
  };
  const auto value_of = [](std::string_view own) {
    return outcome_number(own, DecimalMark::point);
  };
  std::size_t place = place_of([&](const std::string& own) { return own == text; });
  if (place == kNoSuchClass) place = place_of([&](auto& own) { return alike_names(own, text); });
  if (place != kNoSuchClass) return place;
  if (is_missing_text(text)) return kOpenClass;
  const std::optional<double> number = outcome_number(text, mark);
  if (!number) return kNoSuchClass;
  if (std::ranges::any_of(classes, [&](auto& own) { return value_of(own).has_value(); })) {
    place = place_of([&](const std::string& own) { return value_of(own) == number; });
  } else if (*number >= 0 && *number < 1e9 && *number == std::trunc(*number)) {
    place = static_cast<std::size_t>(*number);
  }
  return place == kNoSuchClass && number == -1 ? kOpenClass : place;
}

struct StackPlan {
  const Source& source;
  StageContext context;
  std::vector<ForecasterColumns> forecasters;
  std::optional<ColumnRequest> outcome;  ///< Under --classes, the last of a batch's columns.
};

/// One thread's work. It emits the probability, the forecaster, the class and the outcome, or those
/// of them that the options make.
class Stacker {
 public:
  explicit Stacker(const StackPlan& plan)
      : plan_(plan),
        classes_(plan.context.settings.classes),
        one_(plan.context.settings.scale.one),
        values_(plan.context.settings.scale) {}

  void operator()(const ColumnBatch& batch, const Stage::Emit& emit) {
    std::size_t input = 0;
    for (const ForecasterColumns& forecaster : plan_.forecasters) {
      read(batch, input, forecaster);
      input += forecaster.columns.size();
      if (classes_ == Classes::each) {
        emit_each(batch, forecaster, emit);
        continue;
      }
      picks_.resize(batch.rows);
      for (std::size_t row = 0; row < batch.rows; ++row) picks_[row] = top_of(values_.of_row(row));
      emit(picked(forecaster, [](std::size_t at) { return at; }), {});
    }
  }

 private:
  void read(const ColumnBatch& batch, std::size_t input, const ForecasterColumns& forecaster) {
    std::vector<const ColumnInfo*> columns;
    for (const ColumnRequest& request : forecaster.columns) {
      columns.push_back(&plan_.source.columns[request.column]);
    }
    if (forecaster.holds_lists) {
      values_.read_lists(batch.columns[input], *columns[0]);
    } else {
      values_.read_columns(std::span(batch.columns).subspan(input, columns.size()), columns);
    }
    if (classes_ != Classes::none) check_sums(batch);
    if (plan_.outcome)
      read_outcomes(batch, plan_.source.columns[plan_.outcome->column], forecaster);
  }

  void check_sums(const ColumnBatch& batch) const {
    std::size_t rows = 0;
    std::size_t first = 0;
    double first_sum = 0;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      double sum = 0;
      for (const double value : values_.of_row(row)) sum += is_gap(value) ? 0 : value;
      if (std::abs(sum / one_ - 1) <= kSumTolerance || !has_forecast(row) || rows++ > 0) continue;
      first = row;
      first_sum = sum;
    }
    plan_.context.note(&ReshapeDoubts::class_sum, rows, batch.place(first),
                       fmt::format("{:.4g}", first_sum));
  }

  void read_outcomes(const ColumnBatch& batch, const ColumnInfo& column,
                     const ForecasterColumns& forecaster) {
    hashes_.resize(batch.rows);
    hash_labels(batch.columns.back(), column, hashes_);
    code_labels(batch.columns.back(), column, hashes_, outcomes_);
    const std::string fill = label_of(gap_fill(column, 1e9), column);
    class_of_outcome_.clear();
    for (std::string& text : outcomes_.texts) {
      class_of_outcome_.push_back(
          text == fill ? kOpenClass : class_named(text, forecaster.classes, column.mark));
      text.insert(0, "class ");  // So that, if it is wrong, it is not taken for yes or no.
    }
  }

  [[nodiscard]] bool has_forecast(std::size_t row) const {
    return !std::ranges::all_of(values_.of_row(row), [](double value) { return is_gap(value); });
  }

  /// The first of the largest, or one that is impossible, which makes the row invalid.
  [[nodiscard]] std::size_t top_of(std::span<const double> values) const {
    std::size_t top = 0;
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (values[at] < 0 || values[at] > one_) return at;
      if (values[at] > values[top] || (is_gap(values[top]) && !is_gap(values[at]))) top = at;
    }
    return top;
  }

  /// A class with no value gives no row. A row with no value at all gives one that is missing.
  void emit_each(const ColumnBatch& batch, const ForecasterColumns& forecaster,
                 const Stage::Emit& emit) {
    std::size_t most = 1;
    for (std::size_t row = 0; row < batch.rows; ++row)
      most = std::max(most, values_.of_row(row).size());
    for (std::size_t item = 0; item < most; ++item) {
      kept_.clear();
      for (std::size_t row = 0; row < batch.rows; ++row) {
        const std::span<const double> own = values_.of_row(row);
        if ((item < own.size() && !is_gap(own[item])) || (item == 0 && !has_forecast(row))) {
          kept_.push_back(row);
        }
      }
      picks_.assign(kept_.size(), item);
      emit(picked(forecaster, [&](std::size_t at) { return kept_[at]; }),
           kept_.size() < batch.rows ? std::optional(std::span<const std::size_t>(kept_))
                                     : std::nullopt);
    }
  }

  [[nodiscard]] std::string_view outcome_of(std::size_t row, std::size_t pick) const {
    const std::size_t actual = class_of_outcome_[outcomes_.codes[row]];
    if (actual == kOpenClass || !has_forecast(row)) return {};
    if (actual >= values_.of_row(row).size()) return outcomes_.texts[outcomes_.codes[row]];
    return actual == pick ? "1" : "0";
  }

  std::vector<Values> picked(const ForecasterColumns& forecaster, const auto& row_of) {
    const std::size_t rows = picks_.size();
    places_.resize(rows);
    for (std::size_t at = 0; at < rows; ++at) places_[at] = values_.place(row_of(at), picks_[at]);
    std::vector<Values> runs = {values_.at(places_, probabilities_)};
    if (!plan_.context.settings.plan.forecasters.empty()) {
      names_.assign(rows, forecaster.name);
      runs.emplace_back(names_);
    }
    if (classes_ == Classes::none) return runs;

    class_.integers.resize(rows);
    class_.texts.resize(forecaster.classes.empty() ? 0 : rows);
    results_.resize(rows);
    for (std::size_t at = 0; at < rows; ++at) {
      const bool is_known = has_forecast(row_of(at));
      class_.integers[at] = is_known ? static_cast<std::int64_t>(picks_[at]) : kNoInteger;
      if (!class_.texts.empty()) {
        class_.texts[at] = is_known ? forecaster.classes[picks_[at]] : std::string_view();
      }
      if (plan_.outcome) results_[at] = outcome_of(row_of(at), picks_[at]);
    }
    runs.push_back(forecaster.classes.empty() ? Values(class_.integers) : Values(class_.texts));
    runs.emplace_back(results_);
    return runs;
  }

  const StackPlan& plan_;
  Classes classes_;
  double one_;
  ClassValues values_;
  std::vector<std::uint64_t> hashes_;
  LabelColumn outcomes_;
  std::vector<std::size_t> class_of_outcome_;
  std::vector<std::size_t> kept_, picks_, places_;
  ValueBuffer probabilities_, class_;
  std::vector<std::string_view> names_, results_;
};

class Stack final : public Stage {
 public:
  Stack(SourcePointer source, const StageContext& context, bool needs_outcome)
      : Stage(std::move(source)),
        plan_{inner(), context, find_forecasters(inner(), context.settings), {}} {
    const InputPlan& plan = context.settings.plan;
    const bool has_classes = context.settings.classes != Classes::none;
    if (has_classes && (needs_outcome || has_column(columns, plan.outcome))) {
      plan_.outcome = find_column(inner(), plan.outcome, "outcome");
      plan_.outcome->is_outcome = true;
    }
    for (const ForecasterColumns& forecaster : plan_.forecasters) {
      for (const ColumnRequest& request : forecaster.columns) {
        spent.push_back(inner().columns[request.column].name);
      }
    }
    if (plan_.outcome) hide(inner().columns[plan_.outcome->column].name);
    replace(kStackedProbability, ColumnKind::number);
    if (!plan.forecasters.empty()) replace(kForecasterColumn, ColumnKind::text);
    if (has_classes) replace(kClassColumn, ColumnKind::text);
    if (plan_.outcome) {
      if (alike_names(plan.outcome, kClassColumn)) {
        columns.back().name = "forecast_class";  // The outcome has taken its name.
      }
      add(described(plan.outcome, ColumnKind::text));
    }
    std::erase_if(spent,
                  [](const auto& column) { return alike_names(column, kStackedProbability); });
  }

  std::vector<std::string> spent;

 private:
  void replace(const std::string& column, ColumnKind kind) {
    const auto is_spent = [&](const std::string& other) { return alike_names(other, column); };
    if (hide(column) && std::ranges::none_of(spent, is_spent)) {
      warnings.push_back(fmt::format(
          "{}: its own column {} is hidden by the one that --{} makes.", name, in_quotes(column),
          plan_.context.settings.plan.forecasters.empty() ? "classes" : "forecasters"));
    }
    add(described(column, kind));
  }

  std::optional<Needs> prepare(std::span<const ColumnRequest> wanted) override {
    constexpr std::size_t kUsualListItems = 4;
    Needs needs = {.copies = 0};
    std::size_t most_items = 1;
    for (const ForecasterColumns& forecaster : plan_.forecasters) {
      needs.inputs.insert(needs.inputs.end(), forecaster.columns.begin(), forecaster.columns.end());
      const std::size_t items =
          forecaster.holds_lists ? kUsualListItems : forecaster.columns.size();
      needs.copies += plan_.context.settings.classes == Classes::each ? items : 1;
      most_items = std::max(most_items, items);
    }
    if (plan_.outcome) needs.inputs.push_back(*plan_.outcome);
    needs.row_bytes = 192 + 16 * wanted.size() + sizeof(double) * most_items;
    return needs;
  }

  [[nodiscard]] Worker make_worker() const override { return Stacker(plan_); }

  StackPlan plan_;
};

}  // namespace

Stacked stacked(SourcePointer source, const StageContext& context, bool needs_outcome) {
  auto stack = std::make_unique<Stack>(std::move(source), context, needs_outcome);
  std::vector<std::string> spent = stack->spent;
  return {std::move(stack), std::move(spent)};
}

}  // namespace calsweep::input
