#include "apps/inspect/forecast_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>

#include "core/printable.hpp"
#include "input/decode/advice.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::apps {
namespace {

constexpr double kClearDirection = 2;  ///< In standard errors.

Columns those(const Columns& columns, const auto& holds) {
  Columns found = columns;
  std::erase_if(found, [&](const ColumnSummary* column) { return !holds(*column); });
  return found;
}

/// Columns whose names differ in their last word, and whose values add up to 1.
struct ClassColumns {
  std::string pattern;
  Columns columns;
  ColumnSummary labels;  ///< Its sample is their last words.
};

std::optional<ClassColumns> class_columns(const Columns& candidates) {
  std::map<std::string, ClassColumns> by_pattern;
  for (const ColumnSummary* column : candidates) {
    const std::vector<std::string> words = words_of(column->name);
    const std::string& name = column->name;
    const bool is_element = name.ends_with(']');
    if (words.empty() ||
        (!is_element && std::isalnum(static_cast<unsigned char>(name.back())) == 0))
      continue;
    const std::size_t start = name.size() - words.back().size() - (is_element ? 1 : 0);
    const std::string pattern = name.substr(0, start) + (is_element ? "*]" : "*");
    ClassColumns& group = by_pattern[pattern];
    group.pattern = pattern;
    group.columns.push_back(column);
    group.labels.sample.push_back(name.substr(start, words.back().size()));
  }
  for (auto& [pattern, group] : by_pattern) {
    if (group.columns.size() < 2 || !(add_up(group.columns, 1) || add_up(group.columns, 100)))
      continue;
    const auto fits = [&own = pattern](const ColumnSummary& column) {
      return input::match_stars(own, column.name).has_value();
    };
    if (those(candidates, fits) == group.columns) return std::move(group);
  }
  return std::nullopt;
}

class Chooser {
 public:
  Chooser(const Columns& columns, Suggestion& suggestion)
      : columns_(columns), plan_(suggestion.plan), input_(plan_.input), notes_(suggestion.notes) {}

  bool choose() {
    const InputPlan usual;
    if (input_.outcome != usual.outcome) choice.outcome = column_named(columns_, input_.outcome);
    if (input_.probability != usual.probability && input_.classes.empty()) {
      const ColumnSummary* given = column_named(columns_, input_.probability);
      if (given == nullptr) return true;  // Trying it will say what is wrong.
      choice.forecasts = {given};
      return choose_outcome() && read_one(true);
    }
    if (column_named(columns_, usual.probability) == nullptr) {
      if (const std::optional<bool> settled = choose_classes()) return *settled;
    }
    choice.forecasts = best_of(columns_, fit_as_forecast);
    if (choice.forecasts.empty()) return no_forecast();
    if (!choose_outcome()) return false;
    if (choice.forecasts.size() == 1 && fit_as_forecast(*choice.forecasts[0]) >= kByName) {
      return read_one(fit_as_forecast(*choice.forecasts[0]) == kByDefault);
    }
    return choose_among_rivals();
  }

  ForecastChoice choice;

 private:
  template <class... Values>
  bool ask(fmt::format_string<Values...> text, Values&&... values) {
    notes_.push_back(fmt::format(text, std::forward<Values>(values)...));
    return false;
  }

  /// Returns the new column's name.
  std::string derive(std::string name, const std::string& formula) {
    while (column_named(columns_, name) != nullptr) name += '_';
    input_.derive.push_back(name + ": " + formula);
    return name;
  }

  static std::string spelt(const ColumnSummary* column) {
    return input::name_in_expression(column->name);
  }

  bool no_forecast() {
    const Columns prices = those(columns_, is_price);
    if (prices.empty())
      return ask("No column looks like a probability. Name it with --probability.");
    return ask(
        "No column looks like a forecaster's probability, and {} may be a market's. To judge the "
        "market itself, name its column with --probability.",
        names_text(prices));
  }

  /// Nothing if no columns are the probabilities of classes.
  std::optional<bool> choose_classes() {
    const auto may_be_class = [](const ColumnSummary& column) {
      return !is_price(column) && share_within(column, 0, 100) > 0.9;
    };
    const auto group = class_columns(those(columns_, may_be_class));
    const Columns lists = those(columns_, [](const ColumnSummary& column) {
      return holds_class_lists(column) && !has_word(column, {"price", "prices", "market"});
    });
    const bool is_list = !lists.empty() && (!group || group->columns.size() > 2);
    if (!group && !is_list) return std::nullopt;
    choice.forecasts = is_list ? Columns{lists[0]} : group->columns;
    if (!is_list && group->columns.size() == 2) {
      if (const std::optional<bool> settled = choose_of_two(*group)) return settled;
    }
    const Columns labels =
        choice.outcome != nullptr
            ? Columns{choice.outcome}
            : best_of(those(columns_,
                            [&](const ColumnSummary& column) {
                              const bool are_named =
                                  !is_list && overlap(column, group->labels) > 0.9;
                              return are_named ||
                                     (share_within(column, 0, 0) > 0 && share_binary(column) < 1 &&
                                      share_within(column, 0, 1e6) == 1);
                            }),
                      fit_as_true_label);
    if (labels.size() != 1) {
      return ask(
          "{} may hold a probability for each class, but it is not clear which column has the true "
          "class. Pass --classes top, with --probability and --outcome.",
          names_text(choice.forecasts));
    }
    choice.outcome = labels[0];
    input_.outcome = labels[0]->name;
    input_.probability = is_list ? lists[0]->name : group->pattern;
    input_.percent |= !is_list && add_up(group->columns, 100);
    input_.classes = "top";
    notes_.emplace_back(
        "There is a probability for each class. --classes top judges the likeliest; "
        "--classes each --by class judges every one.");
    return true;
  }

  /// Nothing if the outcome is not yes or no.
  std::optional<bool> choose_of_two(const ClassColumns& pair) {
    const Columns outcomes =
        choice.outcome != nullptr ? Columns{choice.outcome} : best_of(columns_, fit_as_outcome);
    if (outcomes.size() != 1 || share_binary(*outcomes[0]) < 0.5) return std::nullopt;
    choice.outcome = outcomes[0];
    // Of prob1 and prob2, result1 means the first. Else one must be called the other side.
    const std::vector<std::string> words = words_of(choice.outcome->name);
    choice.forecasts = those(pair.columns, [&](const ColumnSummary& column) {
      return words.size() > 1 && words_of(column.name).back() == words.back();
    });
    if (choice.forecasts.size() != 1)
      choice.forecasts = those(pair.columns, std::not_fn(is_of_other_side));
    if (choice.forecasts.size() == 1) return choose_outcome() && read_one(false);
    return ask("{} add up to 1. Name the one that is the probability of {} with --probability.",
               names_text(pair.columns), names_text({choice.outcome}));
  }

  /// A confidence belongs to the predicted label, so its outcome is whether that was right.
  bool compare_labels() {
    const ColumnSummary& forecast = *choice.forecasts[0];
    const Columns predicted = those(columns_, is_predicted_label);
    if (predicted.size() != 1 || choice.forecasts.size() != 1) return false;
    const Columns truths = best_of(those(columns_,
                                         [&](const ColumnSummary& column) {
                                           return overlap(*predicted[0], column) > 0.8 &&
                                                  !has_word(column, {"correct"});
                                         }),
                                   fit_as_true_label);
    if (truths.size() != 1) return false;
    const double half = is_in_percent(forecast) ? 50 : 0.5;
    if (truths[0]->distinct <= 2 && share_within(forecast, half, 2 * half) < 1) return false;
    choice.outcome = truths[0];
    input_.outcome = derive("y", spelt(predicted[0]) + " == " + spelt(truths[0]));
    notes_.push_back(fmt::format("{} is taken for the confidence in {}.", names_text({&forecast}),
                                 names_text(predicted)));
    outcomes_.resize(truths[0]->sample.size());
    for (std::size_t row = 0; row < std::min(outcomes_.size(), predicted[0]->sample.size());
         ++row) {
      outcomes_[row] = predicted[0]->sample[row] == truths[0]->sample[row] ? 1 : 0;
    }
    return true;
  }

  bool choose_outcome() {
    const bool is_given = input_.outcome != InputPlan().outcome;
    if (is_given && choice.outcome == nullptr) return true;
    const Columns flags = those(columns_, is_status);
    if (choice.outcome == nullptr) {
      const Columns rivals = best_of(columns_, fit_as_outcome);
      const bool is_usual = !rivals.empty() && fit_as_outcome(*rivals[0]) == kByDefault;
      if (!is_usual && compare_labels()) return true;
      if (rivals.size() > 1)
        return ask("{} could each be the outcome. Name one with --outcome.", names_text(rivals));
      if (rivals.empty() && !flags.empty()) {
        return ask(
            "{} may say only that a question is over. If it says that the event happened, name it "
            "with --outcome.",
            names_text({flags[0]}));
      }
      if (rivals.empty()) {
        return ask(
            "No column looks like an outcome. Name it with --outcome, or if the outcomes are in "
            "another file, inspect both files together.");
      }
      choice.outcome = rivals[0];
    }
    input_.outcome = choice.outcome->name;
    outcomes_ = choice.outcome->numbers;
    if (!input_.outcomes.empty()) outcomes_.clear();
    if (!is_given && flags.size() == 1) mask_open_rows(*flags[0]);
    return true;
  }

  void mask_open_rows(const ColumnSummary& flag) {
    const ColumnSummary& outcome = *choice.outcome;
    bool open_rows_have_values =
        outcome.sample.size() < outcome.rows && outcome.missing == 0 && flag.distinct > 1;
    for (std::size_t row = 0; row < std::min(flag.sample.size(), outcome.sample.size()); ++row) {
      open_rows_have_values |=
          flag.numbers[row] == 0 && !outcome.sample[row].empty() && outcome.numbers[row] != -1;
    }
    if (!open_rows_have_values) return;
    input_.outcome = derive("y", fmt::format("if({}, {}, missing)", spelt(&flag), spelt(&outcome)));
    notes_.push_back(fmt::format("{} counts only where {} is true.", names_text({&outcome}),
                                 names_text({&flag})));
  }

  bool choose_among_rivals() {
    const bool are_named = fit_as_forecast(*choice.forecasts[0]) >= kByName;
    const Columns rivals =
        those(are_named ? choice.forecasts : columns_, [&](const ColumnSummary& column) {
          const Fit fit = fit_as_forecast(column);
          // A column with no telling name must at least go with the outcome.
          return &column != choice.outcome && fit != kUnfit &&
                 (fit > kByValues || direction(column.numbers, outcomes_) > kClearDirection);
        });
    if (rivals.empty())
      return ask("{} may be the forecast. Name it with --probability.",
                 names_text(choice.forecasts));
    choice.forecasts = rivals;
    if (rivals.size() == 1) return read_one(false);
    const auto is_plain = [&](const ColumnSummary& column) {
      return !is_of_other_side(column) && direction(column.numbers, outcomes_) >= 0 &&
             !holds_logits(column) && !holds_logarithms(column) &&
             is_in_percent(column) == is_in_percent(*rivals[0]) &&
             column.name.find_first_of(",*") == std::string::npos &&
             !has_word(column, {"confidence", "conf"});
    };
    if (those(rivals, is_plain) != rivals) {
      return ask(
          "{} could each be the forecast. Name one with --probability, or several with "
          "--forecasters.",
          names_text(rivals));
    }
    for (const ColumnSummary* rival : rivals) input_.forecasters.push_back(rival->name);
    input_.percent |= is_in_percent(*rivals[0]);
    plan_.by = {"forecaster"};
    plan_.compare = "forecaster";
    notes_.push_back(
        fmt::format("{} could each be a forecast, so the command takes each for a forecaster's. To "
                    "judge one alone, name it with --probability.",
                    names_text(rivals)));
    return true;
  }

  bool read_one(bool is_meant) {
    const ColumnSummary* forecast = choice.forecasts[0];
    const double lean = direction(forecast->numbers, outcomes_);
    const bool is_guess = choice.outcome != nullptr &&
                          fit_as_outcome(*choice.outcome) == kByValues && input_.derive.empty() &&
                          !is_meant && lean < kClearDirection;
    if (is_guess)
      return ask("{} may be the outcome. If so, name it with --outcome.",
                 names_text({choice.outcome}));
    if (lean < -kClearDirection ||
        (!is_meant && is_of_other_side(*forecast) && lean < kClearDirection)) {
      ask("{} may be the probability that the event does not happen. If so, pass --derive {} "
          "--probability p_yes.{}",
          names_text({forecast}),
          shell_word(
              fmt::format("p_yes: {} - {}", is_in_percent(*forecast) ? 100 : 1, spelt(forecast))),
          is_meant ? "" : " If not, name it with --probability.");
      if (!is_meant) return false;
    }
    if (!input_.classes.empty()) return true;
    input_.probability = holds_logits(*forecast) ? derive("p", "expit(" + spelt(forecast) + ")")
                         : holds_logarithms(*forecast) ? derive("p", "exp(" + spelt(forecast) + ")")
                                                       : forecast->name;
    if (input::alike_names(input_.probability, "probability")) input_.probability = "probability";
    input_.percent |= is_in_percent(*forecast);
    return true;
  }

  const Columns& columns_;
  Plan& plan_;
  InputPlan& input_;
  std::vector<std::string>& notes_;
  std::vector<double> outcomes_;  ///< Of the sample, where they are known to be 1 for yes.
};

}  // namespace

const ColumnSummary* column_named(const Columns& columns, std::string_view name) {
  const auto found = std::ranges::find_if(
      columns, [&](const ColumnSummary* column) { return input::alike_names(column->name, name); });
  return found == columns.end() ? nullptr : *found;
}

ForecastChoice choose_forecasts(const Columns& columns, Suggestion& suggestion) {
  Chooser chooser(columns, suggestion);
  suggestion.is_complete = chooser.choose();
  return chooser.choice;
}

}  // namespace calsweep::apps
