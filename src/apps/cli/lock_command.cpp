#include "apps/cli/lock_command.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <memory>

#include "core/printable.hpp"
#include "pipeline/run_engine.hpp"
#include "plan/lock.hpp"
#include "plan/plan_file.hpp"

namespace calsweep::apps {

void add_lock_command(CLI::App& program) {
  const auto file = std::make_shared<std::string>();
  CLI::App& command = *program.add_subcommand("lock", "Fix a plan before its results are seen");
  command.add_option("plan", *file, "The plan. The lock is written beside it.")
      ->type_name("PLAN.toml")
      ->required();
  command.callback([file] {
    const Plan plan = plan::read_plan_file(*file).plan;
    pipeline::check_plan(plan);
    const plan::Lock lock = plan::write_lock(*file, plan);
    fmt::print(
        "{} fixes the plan as of {}.\nSHA-256 {}\n"
        "A lock proves something only once it is committed or published.\n",
        printable(lock.file.string()), printable(lock.locked_at), lock.plan_sha256);
  });
}

}  // namespace calsweep::apps
