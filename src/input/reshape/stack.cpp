// A row for each forecaster and class, out of a row with a column for each.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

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
  bool wants_classes = true;
};

/// One thread's work. It emits the probability, the forecaster, the class and the outcome, or those
/// of them that the options make.
class Stacker {
 public:
  Stacker(const StackPlan& plan, std::size_t most_rows)
      : plan_(plan),
        most_rows_(most_rows),
        classes_(plan.context.settings.classes),
        values_(plan.context.settings.scale) {}

  void operator()(const ColumnBatch& batch, const Stage::Emit& emit) {
    std::span<const Values> runs = batch.columns;
    for (const ForecasterColumns& forecaster : plan_.forecasters) {
      values_.read(forecaster, plan_.source, runs);
      runs = runs.subspan(forecaster.columns.size());
      if (classes_ != Classes::none) read_distributions(batch, forecaster);
      if (classes_ == Classes::each) {
        emit_each(forecaster, emit);
        continue;
      }
      rows_.resize(batch.rows);
      std::iota(rows_.begin(), rows_.end(), 0);
      picks_.resize(batch.rows);
      std::ranges::transform(distributions_, picks_.begin(), &Distribution::top);
      emit_picked(forecaster, emit);
    }
  }

 private:
  void read_distributions(const ColumnBatch& batch, const ForecasterColumns& forecaster) {
    values_.make_probabilities();
    distributions_.resize(batch.rows);
    if (plan_.outcome) read_outcomes(batch, forecaster);
    std::size_t odd_rows = 0, first_odd = 0;
    has_unknown_class_ = false;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      Distribution& own = distributions_[row] = values_.distribution(row);
      own.truth = plan_.outcome ? class_of_outcome_[outcomes_.codes[row]] : kOpenClass;
      if (own.given == 0) continue;
      has_unknown_class_ |= own.truth != kOpenClass && own.truth >= own.values.size();
      if (std::abs(own.sum / own.one - 1) > kSumTolerance && odd_rows++ == 0) first_odd = row;
      if (forecaster.classes.empty() || own.values.size() <= forecaster.classes.size()) continue;
      throw InputError(fmt::format(
          "{}, {}: the list has {} values, but --class-names has {}. Name each class once.",
          plan_.source.name, place_text(plan_.source.is_text, batch.place(row)), own.values.size(),
          forecaster.classes.size()));
    }
    plan_.context.note(&ReshapeDoubts::class_sum, odd_rows, batch.place(first_odd),
                       fmt::format("{:.4g}", distributions_[first_odd].sum));
  }

  void read_outcomes(const ColumnBatch& batch, const ForecasterColumns& forecaster) {
    const ColumnInfo& column = plan_.source.columns[plan_.outcome.value().column];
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

  /// A class with no value gives no row. A row with no value at all gives one that is missing, and
  /// logits that give no distribution give one that is invalid.
  void emit_each(const ForecasterColumns& forecaster, const Stage::Emit& emit) {
    std::size_t taken = 0;
    const auto flush = [&] {
      rows_.resize(taken), picks_.resize(taken);
      if (taken > 0) emit_picked(forecaster, emit);
      taken = 0;
    };
    const bool is_linear = plan_.context.settings.scale.is_linear();
    for (std::size_t row = 0; row < distributions_.size(); ++row) {
      const Distribution& own = distributions_[row];
      const bool is_one = own.given == 0 || (!own.is_possible && !is_linear);
      const std::size_t end = is_one ? own.top + 1 : own.values.size();
      for (std::size_t item = is_one ? own.top : 0; item < end;) {
        if (taken == most_rows_) flush();
        const std::size_t stop = std::min(end, item + most_rows_ - taken);
        if (rows_.size() < taken + stop - item) rows_.resize(taken + stop - item);
        picks_.resize(rows_.size());
        for (; item < stop; ++item) {
          rows_[taken] = row;
          picks_[taken] = item;
          taken += is_one || !is_gap(own.values[item]) ? 1 : 0;
        }
      }
    }
    flush();
  }

  Values picked_classes(const ForecasterColumns& forecaster) {
    const auto fill = [&](auto& run, const auto& name_of, auto gap) -> Values {
      run.resize(plan_.wants_classes ? rows_.size() : 0);
      for (std::size_t at = 0; at < run.size(); ++at)
        run[at] = distributions_[rows_[at]].given > 0 ? name_of(picks_[at]) : gap;
      return run;
    };
    if (forecaster.classes.empty())
      return fill(
          class_.integers, [](std::int64_t pick) { return pick; }, kNoInteger);
    return fill(
        class_.texts,
        [&](std::size_t pick) -> std::string_view { return forecaster.classes[pick]; },
        std::string_view());
  }

  /// An outcome that names no class stays text, for the message about it.
  Values picked_outcomes() {
    results_.integers.resize(rows_.size());
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      const Distribution& own = distributions_[rows_[at]];
      const bool is_known = own.given > 0 && own.truth != kOpenClass;
      results_.integers[at] = !is_known ? kNoInteger : own.truth == picks_[at] ? 1 : 0;
    }
    if (!has_unknown_class_) return results_.integers;
    labels_of(results_.integers, {}, results_);
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      const Distribution& own = distributions_[rows_[at]];
      if (!results_.texts[at].empty() && own.truth >= own.values.size())
        results_.texts[at] = outcomes_.texts[outcomes_.codes[rows_[at]]];
    }
    return results_.texts;
  }

  void emit_picked(const ForecasterColumns& forecaster, const Stage::Emit& emit) {
    std::vector<Values> runs = {values_.at(rows_, picks_, probabilities_)};
    if (!plan_.context.settings.plan.forecasters.empty()) {
      names_.assign(rows_.size(), forecaster.name);
      runs.emplace_back(names_);
    }
    if (classes_ == Classes::none) return emit({runs});
    runs.push_back(picked_classes(forecaster));
    runs.push_back(picked_outcomes());
    const bool is_each = classes_ == Classes::each;
    const ClassRows whole = {distributions_, rows_, picks_,
                             static_cast<std::size_t>(&forecaster - plan_.forecasters.data()),
                             is_each};
    emit({runs, is_each ? std::optional(whole.sources) : std::nullopt, &whole});
  }

  const StackPlan& plan_;
  std::size_t most_rows_;
  Classes classes_;
  ClassValues values_;
  std::vector<Distribution> distributions_;
  std::vector<std::uint64_t> hashes_;
  LabelColumn outcomes_;
  std::vector<std::size_t> class_of_outcome_;
  bool has_unknown_class_ = false;
  std::vector<std::size_t> rows_, picks_;  ///< By emitted row: its row of the batch, and its class.
  ValueBuffer probabilities_, class_, results_;
  std::vector<std::string_view> names_;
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
        columns.back().name = kRenamedClassColumn;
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
          forecaster.holds_lists
              ? kUsualListItems
              : forecaster.columns.size() * inner().width_of(forecaster.columns[0]);
      needs.copies += plan_.context.settings.classes == Classes::each ? items : 1;
      most_items = std::max(most_items, items);
    }
    if (plan_.outcome) needs.inputs.push_back(*plan_.outcome);
    const std::size_t emitted_bytes = 128 + 16 * wanted.size();
    needs.row_bytes = 64 + sizeof(Distribution) + sizeof(double) * most_items;
    (plan_.context.settings.classes == Classes::each ? needs.repeated_row_bytes
                                                     : needs.row_bytes) += emitted_bytes;
    const std::size_t class_column = plan_.context.settings.plan.forecasters.empty() ? 1 : 2;
    plan_.wants_classes = std::ranges::count(wanted, class_column, &ColumnRequest::column) > 0;
    return needs;
  }

  [[nodiscard]] Worker make_worker() const override { return Stacker(plan_, most_rows()); }

  StackPlan plan_;
};

}  // namespace

Stacked stacked(SourcePointer source, const StageContext& context, bool needs_outcome) {
  auto stack = std::make_unique<Stack>(std::move(source), context, needs_outcome);
  std::vector<std::string> spent = stack->spent;
  return {std::move(stack), std::move(spent)};
}

}  // namespace calsweep::input
