#include "apps/inspect/readings.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <optional>

#include "input/decode/advice.hpp"
#include "input/reshape/class_values.hpp"

namespace calsweep::apps {
namespace {

using input::in_quotes;
using input::name_in_expression;

constexpr double kClearDirection = 3;  ///< In standard errors.

/// One way to read the forecast, or the outcome.
struct Part {
  const ColumnSummary* column;
  bool is_evident;
  std::string scale = {};    ///< Of a forecast.
  std::string formula = {};  ///< Of an outcome that is derived.
  std::string meaning = in_quotes(column->name);
  std::vector<double> values = column->numbers;
};

bool names_probability(const ColumnSummary& column) {
  return has_word(column, {"p", "prob", "proba", "probability", "confidence", "chance"});
}

bool names_outcome(const ColumnSummary& column) {
  return has_word(column, {"outcome", "result", "resolution", "resolved", "label", "y", "true",
                           "truth", "correct", "won", "target", "answer"});
}

/// The side or the class that the forecaster chose.
bool names_choice(const ColumnSummary& column) {
  return has_word(column, {"side", "answer", "pred", "predicted", "prediction", "guess", "pick"});
}

/// It may say that the question is over, and not how it came out.
bool is_status(const ColumnSummary& column) {
  const std::vector<std::string> words = words_of(column.name);
  return !words.empty() && (words.back() == "resolved" || words.back() == "settled") &&
         share_binary(column) == 1;
}

bool names_other_side(const ColumnSummary& column) {
  return has_word(column, {"no", "not", "false", "neg", "lose", "0"});
}

/// The scales that the column's values allow, and its name suggests.
std::vector<std::string> scales_of(const ColumnSummary& column, bool is_given) {
  if (!column.range || column.is_time) return {};
  const auto [least, greatest] = *column.range;
  if (least < 0 && has_word(column, {"logit", "logodds"})) return {"logit"};
  if (least < 0 && greatest <= 0 && has_word(column, {"log", "logprob"})) return {"log"};
  if (least >= 1 && has_word(column, {"odds"})) return {"odds"};
  if (holds_fractions(column)) return {"unit"};
  if (least < 0 || greatest > 100 || !(is_given || names_probability(column))) return {};
  if (greatest > 10) return {"percent"};
  return {greatest > 5 ? "10" : "5", "percent"};
}

std::vector<Part> forecasts_in(const Columns& columns, const InputPlan& given) {
  const ColumnSummary* named = column_named(columns, given.probability);
  if (named != nullptr && (given.percent || given.scale != "unit")) return {{named, true}};
  std::vector<Part> parts;
  for (const ColumnSummary* column : named != nullptr ? Columns{named} : columns) {
    const std::vector<std::string> scales = scales_of(*column, named != nullptr);
    for (const std::string& scale : scales) {
      const bool is_called =
          (names_probability(*column) || (scale != "unit" && scale != "percent")) &&
          !is_price(*column) && !names_other_side(*column);
      Part& part = parts.emplace_back(Part{column, is_called || named != nullptr, scale});
      if (scale == "odds") std::ranges::transform(part.values, part.values.begin(), std::negate());
      if (scales.size() > 1)
        part.meaning += scale == "percent" ? " in percent" : " out of " + scale;
    }
  }
  if (named != nullptr && parts.empty()) return {{named, true}};  // Trying it says what is wrong.
  return parts;
}

Part whether_equal(const ColumnSummary& choice, const ColumnSummary& truth) {
  Part part = {&truth, true};
  part.formula = name_in_expression(choice.name) + " == " + name_in_expression(truth.name);
  part.meaning = fmt::format("whether {} equals {}", in_quotes(choice.name), part.meaning);
  for (std::size_t row = 0; row < std::min(choice.sample.size(), part.values.size()); ++row)
    part.values[row] = plain_label(choice.sample[row]) == plain_label(truth.sample[row]) ? 1 : 0;
  return part;
}

std::vector<Part> outcomes_in(const Columns& columns, const InputPlan& given) {
  const ColumnSummary* named = column_named(columns, given.outcome);
  if (given.outcome != InputPlan().outcome && named != nullptr) return {{named, true}};
  const Columns statuses = those(columns, is_status);
  std::vector<Part> parts;
  for (const ColumnSummary* column : named != nullptr ? Columns{named} : columns) {
    const bool is_called = column == named || (names_outcome(*column) && !is_status(*column) &&
                                               !names_probability(*column));
    const bool is_binary = share_binary(*column) + share_within(*column, -1, -1) >= 0.5 &&
                           share_within(*column, 2, HUGE_VAL) == 0;
    if ((is_binary && !names_choice(*column)) || column == named ||
        (is_called && column->distinct == 2 && !has_word(*column, {"pred", "predicted"}))) {
      Part& part = parts.emplace_back(Part{column, is_called});
      if (statuses.size() == 1 && statuses[0] != column && statuses[0]->distinct > 1 &&
          column->missing == 0 && share_within(*column, -1, -1) == 0) {
        part.formula = fmt::format("if({}, {}, missing)", name_in_expression(statuses[0]->name),
                                   name_in_expression(column->name));
        part.meaning += fmt::format(" where {} is true", in_quotes(statuses[0]->name));
      }
    }
    for (const ColumnSummary* choice : is_called ? those(columns, names_choice) : Columns()) {
      if (choice != column && !holds_fractions(*choice) && overlap(*choice, column->sample) > 0.8)
        parts.push_back(whether_equal(*choice, *column));
    }
  }
  return parts;
}

Reading reading_of(const Part& forecast, const Part& outcome, const Columns& columns,
                   InputPlan input) {
  const auto keep_spelling = [](std::string& option, const std::string& name) {
    if (!input::alike_names(option, name)) option = name;
  };
  keep_spelling(input.probability, forecast.column->name);
  keep_spelling(input.outcome, outcome.column->name);
  input.percent |= forecast.scale == "percent";
  if (!forecast.scale.empty() && !input.percent) input.scale = forecast.scale;
  if (!outcome.formula.empty()) {
    input.outcome = "y";
    while (column_named(columns, input.outcome) != nullptr) input.outcome += '_';
    input.derive.push_back(input.outcome + ": " + outcome.formula);
  }
  const double lean = input.outcomes.empty() ? direction(forecast.values, outcome.values) : 0;
  return {input, fmt::format("{} forecasts {}", forecast.meaning, outcome.meaning),
          forecast.is_evident && outcome.is_evident && lean > -2, lean};
}

Reading complement_of(Reading reading) {
  InputPlan& input = reading.input;
  input.derive.push_back(fmt::format("p_yes: {} - {}", input.percent ? 100 : 1,
                                     name_in_expression(input.probability)));
  input.probability = "p_yes";
  return {input, reading.meaning + ", but gives the chance that it does not happen", false,
          -reading.direction};
}

bool holds_class_lists(const ColumnSummary& column) {
  std::vector<std::string_view> items;
  const auto adds_up = [&](const std::string& cell) {
    input::split_list(cell, items);
    double sum = 0;
    for (const std::string_view item : items)
      sum += parse_number(item).value_or(WrittenNumber{HUGE_VAL}).value;
    return items.size() > 2 && std::abs(sum - 1) <= 0.03;
  };
  return 2 * std::ranges::count_if(column.sample, adds_up) > std::ssize(column.sample);
}

/// A column of lists, or columns that differ only in their last word and add up to 1.
struct ClassColumns {
  std::string pattern;
  Columns columns = {};
  std::vector<std::string> classes = {};
  bool matches_others = false;  ///< As .pred_* does .pred_class, beside .pred_a and .pred_b.
};

std::vector<ClassColumns> class_columns_in(const Columns& columns) {
  std::map<std::string, ClassColumns> by_start;
  for (const ColumnSummary* column : those(columns, holds_fractions)) {
    const std::string& name = column->name;
    const std::string start = name.substr(0, name.find_last_of("_[. ") + 1);
    const std::string end = name.ends_with(']') ? "]" : "";
    ClassColumns& group = by_start[start];
    group.pattern = fmt::format("{}*{}", start, end);
    group.columns.push_back(column);
    group.classes.push_back(name.substr(start.size(), name.size() - start.size() - end.size()));
    group.matches_others = group.columns != those(columns, [&](const ColumnSummary& other) {
                             return other.name.starts_with(start);
                           });
  }
  std::vector<ClassColumns> groups;
  for (const ColumnSummary* list : those(columns, holds_class_lists)) {
    by_start.erase(list->name + '[');
    groups.push_back({list->name});
  }
  for (const auto& [start, group] : by_start) {
    if (add_up(group.columns, 1)) groups.push_back(group);
  }
  return groups;
}

/// Nothing unless `truth` holds those classes' names or numbers.
std::optional<Reading> reading_of(const ClassColumns& group, const ColumnSummary& truth,
                                  InputPlan input) {
  if (share_binary(truth) == 1 || has_word(truth, {"pred", "predicted"})) return std::nullopt;
  const bool are_named = overlap(truth, group.classes) > 0.9;
  const bool are_numbered = truth.range && truth.range->first == 0 && !holds_fractions(truth);
  input.outcome = truth.name;
  if (are_named && group.classes.size() == 2) {
    input.probability = group.columns[0]->name;
    input.outcomes = group.classes[0] + ',' + group.classes[1];
  } else if ((are_named || are_numbered) && !group.matches_others) {
    input.probability = group.pattern;
    input.classes = "top";
  } else {
    return std::nullopt;
  }
  return Reading{
      input,
      fmt::format("{} forecasts the class in {}", in_quotes(group.pattern), in_quotes(truth.name)),
      true};
}

/// Leaves out forecast.prob if prob has the same values.
Columns without_twins(const Columns& columns) {
  return those(columns, [&](const ColumnSummary& own) {
    return std::ranges::none_of(columns, [&](const ColumnSummary* other) {
      return other->name.size() < own.name.size() && own.name.ends_with('.' + other->name) &&
             other->sample == own.sample;
    });
  });
}

}  // namespace

std::vector<Reading> readings_of(const Columns& columns, const InputPlan& given) {
  const bool is_unnamed = column_named(columns, given.probability) == nullptr;
  if (!given.classes.empty() || (is_unnamed && given.probability != InputPlan().probability))
    return {{given, "", true}};
  const ColumnSummary* labels = column_named(columns, given.outcome);
  if (column_named(columns, given.probability + "[2]") != nullptr && labels != nullptr &&
      labels->range && labels->range->second > 1) {
    InputPlan of_matrix = given;
    of_matrix.classes = "top";
    return {{of_matrix, "", true}};
  }
  std::vector<Reading> readings;
  for (const ClassColumns& group : class_columns_in(is_unnamed ? columns : Columns())) {
    for (const ColumnSummary* truth : those(columns, names_outcome)) {
      if (const auto reading = reading_of(group, *truth, given)) readings.push_back(*reading);
    }
  }
  if (!readings.empty()) return readings;

  const std::vector<Part> forecasts =
      forecasts_in(is_unnamed ? without_twins(columns) : columns, given);
  const std::vector<Part> outcomes = outcomes_in(columns, given);
  for (const Part& forecast : forecasts) {
    for (const Part& outcome : outcomes) {
      if (forecast.column == outcome.column) continue;
      const Reading& reading = readings.emplace_back(reading_of(forecast, outcome, columns, given));
      const bool is_inverted = reading.direction < -2 && reading.input.scale == "unit";
      if (is_inverted && forecasts.size() == 1) readings.push_back(complement_of(reading));
    }
  }
  std::ranges::stable_sort(readings, std::greater(), [](const Reading& reading) {
    return std::pair(reading.is_evident, reading.direction);
  });
  // Names cannot say whether a forecast is of the outcome or of the side that was taken. The values
  // can, if it goes with only one of them.
  if (forecasts.size() == 1 && readings.size() > 1 && readings[0].is_evident &&
      readings[0].direction > kClearDirection) {
    for (Reading& rival : std::span(readings).subspan(1)) {
      if (rival.input.derive != readings[0].input.derive &&
          rival.direction < std::min(kClearDirection, readings[0].direction - kClearDirection)) {
        rival.is_evident = false;
      }
    }
  }
  return readings;
}

}  // namespace calsweep::apps
