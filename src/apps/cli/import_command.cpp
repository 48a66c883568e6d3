#include "apps/cli/import_command.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "apps/cli/progress.hpp"
#include "apps/cli/setting_options.hpp"
#include "apps/import/import.hpp"
#include "core/printable.hpp"
#include "input/reshape/reshaper.hpp"
#include "input/source/folders.hpp"
#include "results/summary/layout.hpp"
#include "runtime/grant.hpp"

namespace calsweep::apps {
namespace {

void run_import(ImportJob& job) {
  Progress progress(stderr, isatty(STDERR_FILENO) != 0);
  const double start = omp_get_wtime();
  job.progress = [&](std::string_view phase, double done) {
    progress.update(phase, done, omp_get_wtime() - start);
  };
  const ImportReport report = import_archive(job);
  for (const std::string& warning : report.warnings) progress.note(warning);
  progress.clear();

  const std::string out = printable(job.out.string());
  const std::string added = count_text(report.rows - report.earlier_rows);
  if (job.append) {
    fmt::print("Added {} rows to {}, which now has {}.\n", added, out, count_text(report.rows));
  } else {
    fmt::print("Wrote {} rows to {}.\n", added, out);
  }
  std::vector<std::vector<std::string>> rows;
  rows.reserve(report.columns.size());
  for (const auto& [name, type] : report.columns) rows.push_back({name, type});
  fmt::print(
      "{}Names and values are kept, so analyze takes the options that it would for the {}.\n",
      results::table_text("ll", std::move(rows)),
      input::reshapes(job.plan) ? "text,\nless those that have reshaped it" : "text");
}

}  // namespace

void add_import_command(CLI::App& program) {
  const auto job = std::make_shared<ImportJob>();
  job->threads = 0;
  CLI::App& command =
      *program.add_subcommand("import", "Turn files of any format and shape into an HDF5 archive");
  command.add_option("files", job->files, "CSV, JSON, Parquet or Arrow; HDF5 too, to reshape it")
      ->type_name("FILE")
      ->required();
  command.add_option("--out", job->out, "The archive")->type_name("FILE.h5")->required();
  command.add_flag("--append", job->append, "Add the rows to an archive that import made");
  command.add_flag("--force", job->force,
                   "Replace an earlier import; with --append, add a file again");
  command.add_flag("--union", job->union_columns, "Take files whose columns differ, leaving gaps");
  command.add_option("--threads", job->threads, "0 is all the CPUs granted")
      ->check(CLI::Range(0, 4096));
  add_setting_options(command, {"Input", "Shape", "question"});
  command.callback([job, &command] {
    job->files = input::files_in(job->files);
    plan::Instructions given;
    apply_setting_options(command, given);
    job->plan = given.plan.input;
    job->question = given.plan.question;
    job->threads = runtime::threads_or_granted(job->threads);
    run_import(*job);
  });
}

}  // namespace calsweep::apps
