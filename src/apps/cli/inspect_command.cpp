#include "apps/cli/inspect_command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>
#include <set>

#include "apps/cli/analyze_hint.hpp"
#include "apps/cli/setting_options.hpp"
#include "apps/inspect/inspect.hpp"
#include "core/printable.hpp"
#include "input/source/column.hpp"
#include "input/source/folders.hpp"
#include "results/summary/layout.hpp"
#include "runtime/grant.hpp"

namespace calsweep::apps {
namespace {

std::string range_text(const ColumnSummary& column) {
  if (column.missing == column.rows) return "";
  const auto shown = [&](const std::string& value) {
    return column.type == "text" || value.size() > 30 ? input::in_quotes(value, 24) : value;
  };
  if (column.least == column.greatest) return shown(column.least);
  return fmt::format("{} to {}", shown(column.least), shown(column.greatest));
}

std::string table_summary_text(const TableSummary& table) {
  std::vector<std::vector<std::string>> rows = {
      {"column", "type", "rows", "missing", "distinct", "range"}};
  std::set<std::string> obstacles;
  for (const ColumnSummary& column : table.columns) {
    if (column.obstacle.empty()) {
      rows.push_back({column.name, column.type, count_text(column.rows), count_text(column.missing),
                      (column.distinct_is_exact ? "" : "about ") + count_text(column.distinct),
                      range_text(column)});
    } else {
      rows.push_back({column.name, column.type, "-", "-", "-", "not read"});
      obstacles.insert(column.obstacle);
    }
  }
  std::string text = results::table_text("llrrrl", std::move(rows));
  for (const std::string& obstacle : obstacles)
    text += results::paragraph_text("  Not read: ", obstacle);
  return text;
}

void print_readings(const Inspection& found) {
  constexpr std::size_t kShown = 8;
  const std::span<const Reading> readings = found.suggestion.readings;
  if (readings.empty()) {
    fmt::print(
        "No columns look like a probability and its outcome. Name them with --probability "
        "and --outcome,\nor if the outcomes are in another file, inspect both together.\n");
    return;
  }
  fmt::print(
      "Names and values leave a doubt, so no command is offered. Give analyze the options of "
      "the right\nreading:\n");
  for (const Reading& reading : readings.first(std::min(readings.size(), kShown))) {
    Plan plan = found.given;
    plan.input = reading.input;
    if (!reading.weight.empty()) plan.weight = reading.weight;
    const std::string options = options_text(plan);
    fmt::print("  If {}:\n   {}\n", reading.meaning, options.empty() ? " no options" : options);
  }
  if (readings.size() > kShown) fmt::print("  There are {} more.\n", readings.size() - kShown);
  const auto has_other_forecast = [&](const Reading& reading) {
    return reading.input.probability != readings[0].input.probability &&
           reading.input.derive == readings[0].input.derive;
  };
  if (std::ranges::any_of(readings, has_other_forecast))
    fmt::print("If several columns are each a forecaster's, name them with --forecasters.\n");
}

void print_inspection(const Inspection& found) {
  for (const TableSummary& table : found.tables) {
    const std::string place = table.path.empty() ? "" : ", table " + table.path;
    fmt::print("{}\n{}\n", printable(table.file + place), table_summary_text(table));
  }
  for (const std::string& note : found.suggestion.notes)
    fmt::print("{}", results::paragraph_text("Note: ", note));
  if (!found.suggestion.plan) return print_readings(found);
  for (std::string_view rest = found.refusal; !rest.empty();) {
    const std::string_view cause = rest.substr(0, rest.find("\n  "));
    const bool first = rest.size() == found.refusal.size();
    fmt::print("{}", results::paragraph_text(first ? "analyze would refuse: " : "  ", cause));
    rest.remove_prefix(std::min(rest.size(), cause.size() + 3));
  }
  fmt::print("{}\n  {}\n",
             found.refusal.empty() ? "Check that these are the right columns, and try:"
                                   : "When that is settled, try:",
             analyze_hint(found.archive, *found.suggestion.plan));
}

}  // namespace

void add_inspect_command(CLI::App& program) {
  const auto files = std::make_shared<std::vector<std::filesystem::path>>();
  CLI::App& command =
      *program.add_subcommand("inspect", "List a file's columns, and the command to analyse it");
  command.add_option("file", *files, "An archive's files, and any tables of its questions")
      ->type_name("FILE")
      ->required();
  add_setting_options(command, {"Input", "Shape", "question", "cluster", "baseline", "weight"});
  command.callback([files, &command] {
    plan::Instructions given;
    apply_setting_options(command, given);
    const std::vector<std::filesystem::path> all = input::files_in(*files);
    Inspection found = inspect_files(all, given.plan, runtime::threads_or_granted(0));
    if (found.archive == all) found.archive = *files;
    print_inspection(found);
  });
}

}  // namespace calsweep::apps
