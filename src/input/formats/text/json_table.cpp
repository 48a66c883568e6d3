#include "input/formats/text/json_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "core/printable.hpp"
#include "input/source/column_names.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

struct Candidate {
  std::size_t records = 0;
  bool has_probability = false;
  bool is_list = true;     ///< Or else objects under their ids, or the top object.
  bool is_nested = false;  ///< In the records of another list.
};

using Candidates = std::map<std::string, Candidate, std::less<>>;

/// Finds every list of objects, and what the top object looks like.
class Survey final : public JsonVisitor {
 public:
  Survey(JsonDocument& document, const InputPlan& plan) : plan_(plan) {
    document.walk(*this);
    std::erase_if(candidates, [](const auto& entry) {
      return !entry.second.is_list && entry.second.records < 2;
    });
    candidates.erase("schema.fields");  // Of pandas' orient="table".
  }

  void enter(const JsonPlace& place) override {
    Level level = levels_.empty() ? Level{} : levels_.back();
    const std::size_t outer_path = std::exchange(level.path_bytes, place.path.size());
    if (levels_.empty()) {
      top_is_array = place.is_array();
    } else if (!place.key.empty()) {
      note_member(place, level, outer_path);
    } else if (place.is_object()) {
      const bool is_nested = level.list != nullptr;
      level.list = &candidate(place.path);
      level.list->is_nested = is_nested;
      level.list_path_bytes = place.path.size();
      ++level.list->records;
    }
    levels_.push_back(level);
  }
  void leave(const JsonPlace&) override { levels_.pop_back(); }

  Candidates candidates;
  bool top_is_array = false;
  /// The first letters of the values of the top object's members; 0 for one that is absent.
  char probability = 0, outcome = 0, columns = 0, data = 0;
  bool only_containers = true;

 private:
  struct Level {
    std::size_t path_bytes = 0;
    Candidate* list = nullptr;  ///< The innermost around here.
    std::size_t list_path_bytes = 0;
  };

  static std::string_view after(std::string_view path, std::size_t bytes) {
    return path.substr(bytes == 0 ? 0 : std::min(path.size(), bytes + 1));
  }

  Candidate& candidate(std::string_view path) {
    const auto found = candidates.find(path);
    if (found != candidates.end()) return found->second;
    const bool is_full = candidates.size() > kMaxColumns || path_bytes_ > kMaxRowBytes;
    if (is_full) return candidates["..."] = {.records = 1, .has_probability = true};
    path_bytes_ += path.size();
    return candidates[std::string(path)];
  }

  void note_member(const JsonPlace& place, const Level& level, std::size_t outer_path) {
    if (level.list != nullptr) {
      level.list->has_probability =
          level.list->has_probability ||
          names_column(plan_.probability, after(place.path, level.list_path_bytes));
      return;
    }
    if (names_column(plan_.probability, place.path)) probability = place.value[0];
    if (names_column(plan_.outcome, place.path)) outcome = place.value[0];
    if (levels_.size() == 1) {
      if (place.path == "columns") columns = place.value[0];
      if (place.path == "data") data = place.value[0];
      only_containers = only_containers && (place.is_object() || place.is_array());
    } else if (!place.is_object() &&
               names_column(plan_.probability, after(place.path, outer_path))) {
      const std::size_t keyed_path = levels_[levels_.size() - 2].path_bytes;
      Candidate& keyed =
          candidate(keyed_path == 0 ? "*" : fmt::format("{}.*", place.path.substr(0, keyed_path)));
      keyed = {.records = keyed.records + 1, .has_probability = true, .is_list = false};
    }
  }

  const InputPlan& plan_;
  std::vector<Level> levels_;
  std::size_t path_bytes_ = 0;
};

std::string listing(const Candidates& candidates) {
  constexpr std::size_t kShown = 20;
  std::string text;
  std::size_t shown = 0;
  for (const auto& [path, candidate] : candidates) {
    if (shown++ == kShown) return text + "\n  and more";
    text += fmt::format("\n  {}: {} record{}", path.empty() ? "." : printable(path),
                        candidate.records, candidate.records == 1 ? "" : "s");
  }
  return text;
}

/// For a document with no list of objects, unless it is one record.
void refuse_other_layouts(const Survey& survey, std::string_view file) {
  const auto refuse = [&](std::string_view layout, std::string_view frame,
                          std::string_view otherwise = {}) {
    throw InputError(
        fmt::format("{} has {}. Calsweep reads a list of objects, which Python writes with "
                    "{}.to_json(NEW_FILE, orient='records', date_format='iso').{}",
                    file, layout, frame, otherwise));
  };
  const auto is_container = [](char first) { return first == '{' || first == '['; };
  if (survey.top_is_array) {
    refuse("an array with no objects, so no column has a name",
           "pandas.read_json(FILE).set_axis(NAMES, axis=1)");
  }
  if (survey.columns == '[' && survey.data == '[') {
    refuse("its names apart from its rows, as pandas' orient='split' does",
           "pandas.read_json(FILE, orient='split')");
  }
  if (is_container(survey.probability) && is_container(survey.outcome)) {
    refuse("a member for each column, as pandas' orient='columns' does", "pandas.read_json(FILE)");
  }
  if (survey.probability == 0 && survey.only_containers) {
    refuse("no list of objects", "pandas.read_json(FILE)",
           " That is if each member is a column. If each is a row, add orient='index' to "
           "read_json, or for forecasts pass --table '*'.");
  }
}

}  // namespace

std::string choose_json_table(JsonDocument& document, const InputPlan& plan) {
  const Survey survey(document, plan);
  Candidates choices = survey.candidates;
  if (choices.empty()) {
    refuse_other_layouts(survey, document.name());
    return {};
  }
  // A table of questions is opened with its key for both, and has no option to name its path.
  const bool of_questions = plan.probability == plan.outcome;
  if (survey.probability != 0 && !of_questions) {
    choices[""] = {.records = 1, .has_probability = true, .is_list = false};
  }
  const auto prefer = [&](const auto& is_better) {
    if (std::ranges::none_of(choices, is_better, &Candidates::value_type::second)) return;
    std::erase_if(choices, [&](const auto& entry) { return !is_better(entry.second); });
  };
  prefer([](const Candidate& choice) { return choice.has_probability; });
  if (of_questions) prefer([](const Candidate& choice) { return !choice.is_nested; });
  if (choices.size() == 1) return choices.begin()->first;
  throw InputError(fmt::format(
      "{} has several lists of records. {}:{}", document.name(),
      of_questions ? "Save the questions alone, as with jq .PATH"
                   : "Name one with --table, where * stands for every member, as in '*.forecasts'",
      listing(choices)));
}

void refuse_json_table(JsonDocument& document, const InputPlan& plan) {
  const Survey survey(document, plan);
  if (survey.candidates.empty()) refuse_other_layouts(survey, document.name());
  throw InputError(
      fmt::format("{} has no records at --table {}. {}", document.name(), in_quotes(plan.table),
                  survey.candidates.empty() ? "It has no list of objects: leave the option out."
                                            : "It has them at:" + listing(survey.candidates)));
}

}  // namespace calsweep::input
