#include "apps/apply/stored_maps.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "calsweep/error.hpp"
#include "core/cell_text.hpp"
#include "core/printable.hpp"
#include "core/result_rows.hpp"
#include "input/formats/open_source.hpp"
#include "input/source/column_names.hpp"
#include "results/files/hdf5_tables.hpp"
#include "results/files/run_format.hpp"

namespace calsweep::apps {
namespace {

namespace fs = std::filesystem;
using NamedCells = std::map<std::string, std::string>;

[[noreturn]] void refuse_results(const fs::path& folder, std::string_view why) {
  throw InputError(fmt::format("{} {}. Name the --out folder of a run of analyze --recalibrate.",
                               printable(folder.string()), why));
}

void read_plan(const fs::path& folder, StoredMaps& stored) {
  std::ifstream file(folder / "run.json");
  if (!file) refuse_results(folder, "has no run.json");
  try {
    const nlohmann::json run = nlohmann::json::parse(file);
    if (run.at("format_version").get<int>() > results::kRunFormatVersion) {
      throw InputError(fmt::format("{} was written by a later calsweep. Apply it with that one.",
                                   printable(folder.string())));
    }
    const nlohmann::json& plan = run.at("plan");
    if (!plan.at("recalibrate").get<bool>())
      refuse_results(folder, "was made without --recalibrate");
    plan.at("by").get_to(stored.by);
    plan.at("probability").get_to(stored.input.probability);
    plan.at("percent").get_to(stored.input.percent);
    plan.at("decimals").get_to(stored.input.decimals);
    plan.at("invalid").get_to(stored.input.invalid);
    plan.at("missing-label").get_to(stored.input.missing_label);
    plan.at("decimal-mark").get_to(stored.input.decimal_mark);
  } catch (const nlohmann::json::exception&) {
    refuse_results(folder, "has a damaged run.json");
  }
  for (std::string& column : stored.by) column = std::string(trimmed(column));
}

/// Visits the rows of the full population, in order.
void read_table(const fs::path& file, const char* table, std::vector<std::string> columns,
                const std::function<void(const NamedCells&)>& visit) {
  InputPlan plan;
  plan.table = table;
  const auto source = input::open_source(file, input::InputSettings(plan));
  columns.insert(columns.end(), {"population", "group", "method"});
  std::vector<input::ColumnRequest> requests;
  requests.reserve(columns.size());
  for (const std::string& name : columns) requests.push_back(input::find_column(*source, name, ""));
  source->select(requests);
  source->read({}, [&](const input::Batch& batch, int) {
    NamedCells cells;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (std::size_t at = 0; at < columns.size(); ++at) {
        cells[columns[at]] =
            input::label_at(batch.columns[at], row, source->columns[requests[at].column]);
      }
      if (cells["population"] == "all") visit(cells);
    }
  });
}

void add_map_row(const fs::path& folder, const NamedCells& cells, GroupMaps& maps) {
  const auto number = [&](const char* column) {
    const auto parsed = parse_number(cells.at(column), DecimalMark::point);
    if (!parsed) refuse_results(folder, "has a damaged map in results.h5");
    return parsed->value;
  };
  const auto tick = [&](const char* column) {
    return static_cast<Tick>(std::llround(number(column) * kTicksInOne));
  };
  if (cells.at("method") == "logistic") {
    maps.logistic = {number("slope"), number("intercept"), tick("lower")};
  } else {
    maps.isotonic.uppers.push_back(tick("upper"));
    maps.isotonic.values.push_back(tick("recalibrated"));
  }
}

}  // namespace

StoredMaps read_stored_maps(const fs::path& folder) {
  StoredMaps stored;
  read_plan(folder, stored);
  const fs::path file = folder / "results.h5";
  if (!exists(file)) refuse_results(folder, "has no results.h5");
  bool any_passed = false;
  read_table(file, RecalibrationRow::kTable, {"measure", "verdict"}, [&](const NamedCells& cells) {
    if (cells.at("measure") != "brier") return;
    stored.groups[cells.at("group")].verdicts[cells.at("method")] = cells.at("verdict");
    any_passed = any_passed || cells.at("verdict") == "better";
  });
  stored.refitted =
      results::recorded_result_files(file).contains(fmt::format("{}.csv", FinalMapRow::kTable));
  if (!any_passed) return stored;
  read_table(file, stored.refitted ? FinalMapRow::kTable : RecalibrationMapRow::kTable,
             {"lower", "upper", "slope", "intercept", "recalibrated"},
             [&](const NamedCells& cells) {
               add_map_row(folder, cells, stored.groups[cells.at("group")]);
             });
  for (const auto& [name, maps] : stored.groups) {
    const std::vector<Tick>& uppers = maps.isotonic.uppers;
    const bool passed = std::ranges::any_of(
        maps.verdicts, [](const auto& test) { return test.second == "better"; });
    if (passed && (uppers.empty() || uppers.back() != kTicksInOne)) {
      refuse_results(folder, "has a damaged map in results.h5");
    }
  }
  return stored;
}

}  // namespace calsweep::apps
