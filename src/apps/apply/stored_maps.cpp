#include "apps/apply/stored_maps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "core/printable.hpp"
#include "core/result_rows.hpp"

namespace calsweep::apps {
namespace {

InputPlan meaning_of_values(const InputPlan& given) {
  InputPlan kept;
  kept.probability = given.probability;
  kept.percent = given.percent;
  kept.scale = given.scale;
  kept.baseline_scale = given.baseline_scale;
  kept.decimals = given.decimals;
  kept.invalid = given.invalid;
  kept.missing_label = given.missing_label;
  kept.decimal_mark = given.decimal_mark;
  kept.time_unit = given.time_unit;
  kept.date_order = given.date_order;
  kept.forecasters = given.forecasters;
  kept.classes = given.classes;
  kept.class_names = given.class_names;
  kept.unmatched = "open";  // New forecasts need no outcomes.
  kept.derive = given.derive;
  // A star in the names of forecasters or classes does not match these.
  kept.outcome = given.outcome;
  kept.time = given.time;
  kept.cluster = given.cluster;
  return kept;
}

void add_verdicts(const Table& scores, StoredMaps& stored) {
  for (std::size_t row = 0; row < scores.rows(); ++row) {
    const auto text = [&](const char* column) { return scores.texts(column)[row]; };
    if (text("population") != "all" ||
        (text("measure") != "brier" && text("method") != analyses::kTemperature))
      continue;
    stored.groups[text("group")].verdicts[text("method")] = text("verdict");
  }
}

/// False if a number is out of its range.
bool add_maps(const Table& table, StoredMaps& stored) {
  bool is_sound = true;
  std::size_t spline_rows = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.texts("population")[row] != "all") continue;
    const auto number = [&](const char* column) {
      is_sound = is_sound && std::isfinite(table.numbers(column)[row]);
      return is_sound ? table.numbers(column)[row] : 0;
    };
    const auto tick = [&](const char* column) {
      is_sound = is_sound && number(column) >= 0 && number(column) <= 1;
      return static_cast<Tick>(std::llround(number(column) * kTicksInOne));
    };
    GroupMaps& maps = stored.groups[table.texts("group")[row]];
    if (table.texts("method")[row] == "logistic") {
      maps.logistic = {number("slope"), number("intercept"), tick("lower")};
    } else if (table.texts("method")[row] == "spline") {
      auto& pieces = maps.spline.pieces;
      const std::size_t at = spline_rows++ % pieces.size();
      pieces[at] = {number("slope"), number("intercept"),
                    at == 0 ? tick("lower") : pieces[0].margin};
    } else if (table.texts("method")[row] == analyses::kBlend) {
      maps.share_in_blend = number("slope");
      is_sound = is_sound && maps.share_in_blend >= 0 && maps.share_in_blend <= 1;
    } else if (table.texts("method")[row] == analyses::kTemperature) {
      maps.inverse_temperature = number("slope");
      is_sound = is_sound && maps.inverse_temperature > 0;
    } else {
      maps.isotonic.uppers.push_back(tick("upper"));
      maps.isotonic.values.push_back(tick("recalibrated"));
    }
  }
  return is_sound && spline_rows % analyses::SplineMap().pieces.size() == 0;
}

bool is_whole(const GroupMaps& maps) {
  if (!maps.verdicts.contains("logistic") || !maps.verdicts.contains("isotonic")) return false;
  const bool passed =
      std::ranges::any_of(maps.verdicts, [](const auto& test) { return test.second == "better"; });
  const std::vector<Tick>& uppers = maps.isotonic.uppers;
  return !passed || (!uppers.empty() && uppers.back() == kTicksInOne);
}

}  // namespace

void StoredMaps::override_input(const std::function<void(plan::Instructions&)>& assign) {
  plan::Instructions instructions;
  instructions.plan.input = input;
  instructions.plan.question = question;
  instructions.plan.baseline = baseline;
  InputPlan& given = instructions.plan.input;
  given.scale.clear();
  assign(instructions);
  // Either way of naming a scale replaces both.
  if (!given.scale.empty() && input.percent) given.percent = false;
  if (given.scale.empty()) given.scale = given.percent == input.percent ? input.scale : "unit";
  input = given;
  question = instructions.plan.question;
  baseline = instructions.plan.baseline;
}

void StoredMaps::choose_method(const std::string& chosen) {
  const auto has = [&](const std::string& name) {
    return std::ranges::all_of(
        groups, [&](const auto& group) { return group.second.verdicts.contains(name); });
  };
  const std::string temperature(analyses::kTemperature);
  method = !chosen.empty()    ? chosen
           : has(temperature) ? temperature
           : has("spline")    ? "spline"
                              : "logistic";
  if (has(method)) return;
  if (method == temperature) {
    throw InputError(
        "These results have no temperature. Analyze again, with --classes and --recalibrate, and "
        "without --by class.");
  }
  throw InputError(
      blends() ? "These results have no blend. Analyze again, with --baseline and --recalibrate."
               : "These results have no spline, since an earlier release made them. Give --method "
                 "logistic, or analyze again.");
}

bool is_table_of_maps(std::string_view table) {
  return table.starts_with(RecalibrationRow::kTable);
}

StoredMaps maps_of(const Plan& plan, const std::map<std::string, Table>& tables,
                   std::string_view name) {
  const auto refuse = [&](std::string_view why) {
    throw InputError(
        fmt::format("{} {}. Analyze again, with --recalibrate.", printable(name), why));
  };
  if (!plan.recalibrate) refuse("was made without --recalibrate");
  StoredMaps stored;
  stored.input = meaning_of_values(plan.input);
  stored.question = plan.question;
  stored.baseline = plan.baseline;
  stored.question_files = plan.input.questions;
  for (const std::string& column : plan.by) stored.by.emplace_back(trimmed(column));
  stored.refitted = tables.contains(FinalMapRow::kTable);
  const auto scores = tables.find(RecalibrationRow::kTable);
  const auto maps =
      tables.find(stored.refitted ? FinalMapRow::kTable : RecalibrationMapRow::kTable);
  if (scores == tables.end() || maps == tables.end()) refuse("has lost its maps");
  add_verdicts(scores->second, stored);
  if (!add_maps(maps->second, stored) || !std::ranges::all_of(stored.groups, [](const auto& group) {
        return is_whole(group.second);
      })) {
    refuse("has a damaged map in results.h5");
  }
  return stored;
}

StoredMaps read_stored_maps(const std::filesystem::path& folder) {
  const SavedResults saved = read_saved_results(folder, is_table_of_maps);
  return maps_of(saved.plan, saved.tables, folder.string());
}

}  // namespace calsweep::apps
