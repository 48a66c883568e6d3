#include "apps/cli/analyze_command.hpp"

#include <CLI/CLI.hpp>
#include <memory>

#include "apps/cli/setting_options.hpp"
#include "input/source/folders.hpp"
#include "pipeline/run_engine.hpp"
#include "plan/plan_file.hpp"

namespace calsweep::apps {
namespace {

struct Arguments {
  std::vector<std::filesystem::path> files;
  std::string plan;
};

AnalysisRequest request_of(const CLI::App& command, const Arguments& arguments) {
  AnalysisRequest request;
  request.files = input::files_in(arguments.files);
  const bool has_plan = command.count("--plan") > 0;
  if (has_plan) request.instructions = plan::read_plan_file(arguments.plan);
  apply_setting_options(command, request.instructions);
  if (has_plan) request.lock = plan::hold_to_lock(arguments.plan, request.instructions.plan);
  if (request.instructions.out.empty())
    throw InputError("Name a folder for the results: --out DIR.");
  return request;
}

}  // namespace

void add_analyze_command(CLI::App& program,
                         const std::function<void(const AnalysisRequest&)>& run) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *program.add_subcommand("analyze", "Write an archive's reliability tables and findings");
  command
      .add_option("archive", arguments->files,
                  "HDF5, Parquet, Arrow, CSV or JSON files, or folders of them: one archive")
      ->type_name("FILE")
      ->required();
  command
      .add_option("--plan", arguments->plan,
                  "TOML whose keys are the long options below. An option given here replaces it.")
      ->type_name("PLAN.toml");
  add_setting_options(command);
  command.callback([&command, arguments, run] { run(request_of(command, *arguments)); });
}

void add_analyze_command(CLI::App& program) {
  add_analyze_command(program, [](const AnalysisRequest& request) {
    enforce_fail_if(run_analysis(request, [&](const Resources& resources, const RowSink& sink) {
      runtime::Team alone;
      return pipeline::run_engine(request.files, request.instructions.plan, resources, sink, alone);
    }));
  });
}

}  // namespace calsweep::apps
