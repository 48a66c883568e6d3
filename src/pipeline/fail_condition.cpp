#include "pipeline/fail_condition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "calsweep/error.hpp"
#include "input/source/column.hpp"

namespace calsweep::pipeline {
namespace {

constexpr std::array kVerdicts = {verdicts::kMiscalibrated, verdicts::kUnfinished,
                                  verdicts::kNoGapShown, verdicts::kTooFewClusters};

bool is_verdict(std::string_view text) { return std::ranges::count(kVerdicts, text) > 0; }

void for_each_cell(const SliceName& name, const SliceRow& slice, const RuleRow& primary,
                   const auto& visit) {
  name.columns(visit);
  slice.columns(visit);
  primary.columns(visit);
}

std::vector<input::ListedColumn> known_columns() {
  std::vector<input::ListedColumn> columns;
  for_each_cell({}, {}, {}, [&]<class Value>(const char* name, const Value&) {
    columns.push_back(
        {name, std::is_arithmetic_v<Value> ? input::ColumnKind::number : input::ColumnKind::text});
  });
  return columns;
}

/// A gate that can never close must not look as if it had passed.
void check_use(const input::ExtraColumns& used, const input::Expression& expression) {
  const std::vector<input::ListedColumn> known = known_columns();
  for (const auto* names : {&used.labels, &used.decimals, &used.times}) {
    for (const std::string& name : *names) {
      const auto kind = input::kind_of(known, name);
      if (!kind) {
        throw InputError(fmt::format("there is no column {} in slices.csv or rules.csv.",
                                     input::in_quotes(name)));
      }
      const bool is_text = kind == input::ColumnKind::text;
      if (names == (is_text ? &used.labels : &used.decimals)) continue;
      throw InputError(fmt::format("{} holds {}.", input::in_quotes(name),
                                   is_text ? "text. Compare it by == with text in quotes"
                                           : "numbers. Compare it with one, without quotes"));
    }
  }
  const bool names_verdicts =
      used.labels.size() == 1 && input::alike_names(used.labels[0], "verdict");
  for (const std::string& text : expression.texts) {
    if (!names_verdicts || is_verdict(text)) continue;
    throw InputError(fmt::format("no verdict is {}. They are: {}.", input::in_quotes(text),
                                 fmt::join(kVerdicts, ", ")));
  }
}

}  // namespace

FailCondition::FailCondition(const std::string& source) {
  if (source.empty()) return;
  InputPlan no_special_columns;
  no_special_columns.probability = no_special_columns.outcome = no_special_columns.time = "";
  try {
    selection_.emplace(input::parse_expression(source, no_special_columns, known_columns()),
                       columns_);
    check_use(columns_, selection_->expression());
  } catch (const InputError& error) {
    throw InputError(fmt::format("In --fail-if, {}", error.what()));
  }
  values_seen_.resize(columns_.decimals.size());
  texts_seen_.resize(selection_->expression().texts.size());
}

void FailCondition::add(const SliceName& name, const SliceRow& slice, const RuleRow& primary) {
  if (!selection_) return;
  input::RowChunk row;
  row.keys = {0};
  row.labels.resize(columns_.labels.size());
  row.decimals.resize(columns_.decimals.size());
  for_each_cell(name, slice, primary, [&]<class Value>(const char* column, const Value& value) {
    const auto& names = std::is_arithmetic_v<Value> ? columns_.decimals : columns_.labels;
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (!input::alike_names(names[at], column)) continue;
      if constexpr (std::is_arithmetic_v<Value>) {
        row.decimals[at] = {to_number(static_cast<double>(value)).value_or(kNoDecimal)};
        if (row.decimals[at][0] != kNoDecimal) values_seen_[at] = true;
      } else {
        row.labels[at] = {{0}, {std::string(value)}};
      }
    }
  });
  const input::Selection::Truths met = selection_->apply(row);
  if (met.rows[0] == input::Truth::yes) failed_.push_back(name.text(", "));
  if (met.rows[0] == input::Truth::unknown) undecided_.push_back(name.text(", "));
  for (std::size_t text = 0; text < texts_seen_.size(); ++text) {
    if (met.texts_seen[text]) texts_seen_[text] = true;
  }
}

const std::string* FailCondition::column_without_values() const {
  const auto unseen = std::ranges::find(values_seen_, false);
  return unseen == values_seen_.end() ? nullptr : &columns_.decimals[unseen - values_seen_.begin()];
}

std::vector<std::string> FailCondition::failed() const {
  std::vector<std::string> slices = failed_;
  if (column_without_values() != nullptr)
    slices.insert(slices.end(), undecided_.begin(), undecided_.end());
  return slices;
}

std::vector<std::string> FailCondition::notices() const {
  std::vector<std::string> notices;
  if (const std::string* empty = column_without_values(); !undecided_.empty()) {
    notices.push_back(
        empty != nullptr
            ? fmt::format("--fail-if cannot pass, since no slice has a value of {}. It needs an "
                          "option, such as --replicates, or more data.",
                          *empty)
            : fmt::format("--fail-if passes {} {} for lack of a value. To stop there too, add: or "
                          "missing(COLUMN).",
                          undecided_.size(), undecided_.size() == 1 ? "slice" : "slices"));
  }
  for (std::size_t at = 0; selection_ && at < texts_seen_.size(); ++at) {
    const std::string& text = selection_->expression().texts[at];
    if (texts_seen_[at] || is_verdict(text)) continue;
    notices.push_back(
        fmt::format("--fail-if names {}, which no slice has.", input::in_quotes(text)));
  }
  return notices;
}

}  // namespace calsweep::pipeline
