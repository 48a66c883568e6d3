#include "apps/cli/apply_command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "apps/apply/apply.hpp"
#include "apps/cli/setting_options.hpp"
#include "core/printable.hpp"
#include "input/source/folders.hpp"
#include "results/summary/layout.hpp"
#include "runtime/grant.hpp"

namespace calsweep::apps {
namespace {

void print_applied(const ApplyReport& report, const StoredMaps& stored, const ApplyJob& job) {
  for (const std::string& warning : report.warnings)
    fmt::print(stderr, "calsweep: note: {}\n", printable(warning));
  std::vector<std::vector<std::string>> rows = {{"group", "forecasts", ""}};
  std::uint64_t forecasts = 0;
  bool any_mapped = false;
  for (const auto& [name, group] : report.groups) {
    rows.push_back({name, count_text(group.forecasts), group.treatment(stored.method)});
    forecasts += group.forecasts;
    any_mapped = any_mapped || group.is_mapped;
  }
  fmt::print("Wrote {} rows to {}, with the new column recalibrated.\n{}", count_text(report.rows),
             printable(job.out.string()), results::table_text("lrl", std::move(rows)));
  if (forecasts < report.rows) {
    fmt::print("Rows with no forecast{}, whose new cell is empty: {}.\n",
               stored.blends() ? " or no baseline" : "", count_text(report.rows - forecasts));
  }
  fmt::print("{}\n", !any_mapped ? "No map was applied, so the new column repeats the forecasts."
                     : stored.refitted ? "The maps were refitted on all resolved rows."
                                       : kNotRefitted);
}

}  // namespace

void add_apply_command(CLI::App& program) {
  const auto job = std::make_shared<ApplyJob>();
  const auto folder = std::make_shared<std::filesystem::path>();
  const auto method = std::make_shared<std::string>();
  CLI::App& command = *program.add_subcommand(
      "apply", "Recalibrate new forecasts with the maps that passed their test");
  command.add_option("results", *folder, "The folder of a run of analyze --recalibrate")
      ->type_name("RESULTS")
      ->required();
  command.add_option("files", job->files, "Forecasts, which need no outcomes")
      ->type_name("FILE")
      ->required();
  command.add_option("--out", job->out, "The rows, with the column recalibrated")
      ->type_name("FILE.csv")
      ->required();
  command
      .add_option(
          "--method", *method,
          "Default: temperature for classes, else spline, or logistic if the results have none")
      ->check(CLI::IsMember({"spline", "logistic", "isotonic", "blend", "temperature"}));
  command.add_flag("--force", job->force, "Replace the file");
  job->threads = 0;
  command.add_option("--threads", job->threads, "0 is all the CPUs granted")
      ->check(CLI::Range(0, 4096));
  add_setting_options(command, {"Input", "Shape", "question", "baseline"});
  command.callback([job, folder, method, &command] {
    job->threads = runtime::threads_or_granted(job->threads);
    job->files = input::files_in(job->files);
    StoredMaps stored = read_stored_maps(*folder);
    stored.choose_method(*method);
    stored.override_input(
        [&](plan::Instructions& given) { apply_setting_options(command, given); });
    print_applied(apply_maps(stored, *job), stored, *job);
  });
}

}  // namespace calsweep::apps
