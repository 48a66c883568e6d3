#include "apps/cli/devices_command.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "kernels/cpu/simd.hpp"
#include "pipeline/self_check.hpp"
#include "runtime/grant.hpp"

namespace calsweep::apps {
namespace {

void list_devices(bool check) {
  const runtime::Grant grant = runtime::granted();
  const auto reference = kernels::serial_grid_backend(std::size_t{1} << 30);
  int failures = 0;
  const auto report = [&](const kernels::Backend& backend) {
    const auto difference = pipeline::first_difference(backend, *reference);
    failures += difference ? 1 : 0;
    fmt::print("  {}: {}\n", backend.name(), difference.value_or("equals the serial reference"));
  };

  fmt::print("{}, {} threads, {:.1f} GiB\n", kernels::cpu_backend()->name(),
             runtime::threads_or_granted(0), static_cast<double>(grant.memory) / (1 << 30));
  if (check) {
    for (const std::int64_t target : kernels::simd::targets()) {
      kernels::simd::use_target(target);
      report(*kernels::cpu_backend());
    }
    kernels::simd::use_target(0);
  }
  const kernels::GpuSurvey survey = kernels::survey_gpus();
  if (survey.names.empty()) fmt::print("cuda: none, because {}\n", survey.why_none);
  for (int index = 0; index < std::ssize(survey.names); ++index) {
    fmt::print("{}\n", survey.names[index]);
    try {
      if (check) report(*kernels::cuda_backend(kernels::open_gpu(index)));
    } catch (const kernels::GpuError& error) {
      ++failures;
      fmt::print("  cannot be used: it {}\n", error.reason());
    }
  }
  if (failures > 0) {
    throw MachineError(
        "A device did not pass. If it differs from the serial reference, report this.");
  }
}

}  // namespace

void add_devices_command(CLI::App& program) {
  CLI::App* command = program.add_subcommand("devices", "List what calsweep can run on");
  const CLI::Option* check =
      command->add_flag("--check")->description("Compare each with the serial reference");
  command->callback([check] { list_devices(check->count() > 0); });
}

}  // namespace calsweep::apps
