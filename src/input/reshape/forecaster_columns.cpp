#include "input/reshape/forecaster_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/words.hpp"
#include "input/source/column_names.hpp"

namespace calsweep::input {
namespace {

struct Match {
  std::string name;
  std::string starred;  ///< What the stars stood for; with none, the name.
  std::size_t column = 0;
  std::optional<std::size_t> element;  ///< Nothing for the whole column.
};

std::vector<Match> matches_of(const Source& source, const std::string& wanted,
                              const InputPlan& plan, std::string_view option) {
  // A star does not match the columns that have another part to play.
  const std::array uses = {plan.outcome, plan.time,   plan.cluster,
                           plan.count,   plan.events, usual_question(source.columns)};
  const auto has_other_use = [&](const ColumnInfo& column) {
    return std::ranges::any_of(uses, [&](const std::string& use) {
      return !use.empty() && alike_names(use, column.name);
    });
  };
  std::vector<Match> found;
  for (std::size_t at = 0; at < source.columns.size(); ++at) {
    const ColumnInfo& column = source.columns[at];
    const auto starred = match_stars(wanted, column.name);
    if (starred && !has_other_use(column)) {
      found.push_back({column.name, *starred, at, {}});
    } else if (column.width > 1 &&
               (alike_names(wanted, column.name) || alike_names(wanted, column.name + "[*]"))) {
      found.push_back({column.name, column.name, at, {}});
    }
  }
  // Each must be the one column of its name, and readable.
  std::set<std::string> names;
  for (const Match& match : found) {
    const ColumnInfo& column = source.columns[match.column];
    if (!names.insert(folded_name(column.name)).second || !column.obstacle.empty())
      find_column(source, element_name(column, 0), option);
  }
  if (!found.empty()) return found;
  const ColumnRequest request = find_column(source, wanted, option);
  const std::string name = element_name(source.columns[request.column], request.element);
  return {{name, name, request.column, request.element}};
}

std::vector<ColumnRequest> requests_of(const Source& source, const Match& match) {
  if (match.element) return {{match.column, *match.element}};
  std::vector<ColumnRequest> requests;
  for (std::size_t element = 0; element < source.columns[match.column].width; ++element) {
    requests.push_back({match.column, element});
  }
  return requests;
}

/// Several columns, or one that is a matrix or holds lists. `need` opens the refusal of any other.
ForecasterColumns list_of(Source& source, std::span<const Match> matches, std::string_view option,
                          std::string_view need) {
  if (matches.size() > 1) {
    ForecasterColumns all;
    for (const Match& match : matches) {
      const bool is_plain = match.element || source.columns[match.column].width == 1;
      all.columns.push_back(is_plain ? requests_of(source, match)[0]
                                     : find_column(source, match.name, option));
      all.classes.push_back(match.starred);
    }
    return all;
  }
  const Match& match = matches[0];
  ForecasterColumns found = {match.name, requests_of(source, match)};
  if (found.columns.size() > 1) {
    if (source.columns[match.column].has_whole_rows) found.columns = {{match.column, kWholeRow}};
    return found;
  }
  source.sample_column(match.column);
  if (source.columns[match.column].kind != ColumnKind::text) {
    throw InputError(fmt::format(
        "{}: {}, and column {} has one in each row. Name a matrix, a column of lists, or several "
        "columns as in {}.",
        source.name, need, in_quotes(match.name),
        option.empty() ? "mean(p_*)" : "--probability 'p_*'"));
  }
  found.holds_lists = true;
  return found;
}

ForecasterColumns classes_of(Source& source, std::span<const Match> matches,
                             std::string_view option, const InputPlan& plan) {
  ForecasterColumns found =
      list_of(source, matches, option, "--classes needs a probability for each class");
  if (plan.class_names.empty()) return found;
  const std::size_t classes = found.columns.size() * source.width_of(found.columns[0]);
  if (!found.holds_lists && classes != plan.class_names.size()) {
    throw InputError(fmt::format("{} has {} classes, but --class-names has {}. Name each once.",
                                 source.name, classes, plan.class_names.size()));
  }
  found.classes = plan.class_names;
  return found;
}

}  // namespace

ForecasterColumns find_list(Source& source, const std::string& name, const InputPlan& plan) {
  return list_of(source, matches_of(source, name, plan, ""), "", "a list of numbers is needed");
}

std::vector<std::string> stacked_names(const InputSettings& settings) {
  const InputPlan& plan = settings.plan;
  if (!plan.forecasters.empty()) return plan.forecasters;
  return settings.classes == Classes::none ? std::vector<std::string>()
                                           : comma_list(plan.probability);
}

std::vector<ForecasterColumns> find_forecasters(Source& source, const InputSettings& settings) {
  const bool is_one = settings.plan.forecasters.empty();
  const std::string_view option = is_one ? "probability" : "forecasters";
  std::vector<Match> matches;
  std::set<std::string> seen;
  for (const std::string& wanted : stacked_names(settings)) {
    for (Match& match : matches_of(source, wanted, settings.plan, option)) {
      if (seen.insert(match.name).second) matches.push_back(std::move(match));
    }
  }
  if (matches.empty()) throw InputError("--classes needs the classes' columns in --probability.");

  if (is_one) return {classes_of(source, matches, option, settings.plan)};
  std::vector<ForecasterColumns> found;
  for (const Match& match : matches) {
    if (settings.classes != Classes::none) {
      found.push_back(classes_of(source, {&match, 1}, option, settings.plan));
      continue;
    }
    for (const ColumnRequest& request : requests_of(source, match)) {
      found.push_back({element_name(source.columns[request.column], request.element), {request}});
    }
  }
  return found;
}

}  // namespace calsweep::input
