#include "pipeline/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

#include "pipeline/self_check.hpp"

namespace calsweep::pipeline {
namespace {

/// The GPU that was named, or else the first that starts, from this rank's own on.
kernels::Gpu first_usable_gpu(std::optional<int> index, int gpus, const runtime::Team& team) {
  if (index) return kernels::open_gpu(*index);
  for (int tried = 0;; ++tried) {
    try {
      return kernels::open_gpu((team.local_rank() + tried) % gpus);
    } catch (const kernels::GpuError&) {
      if (tried + 1 == gpus) throw;
    }
  }
}

/// Ranks on one card divide what was free before any of them used it. Every rank calls this.
void divide_memory(std::optional<kernels::Gpu>& own, runtime::Team& team) {
  const std::vector<kernels::Gpu> all = team.gather_values(own.value_or(kernels::Gpu()));
  if (!own) return;
  const auto is_same = [&](const kernels::Gpu& gpu) {
    return gpu.memory > 0 && gpu.uuid == own->uuid;
  };
  for (const kernels::Gpu& gpu : all) {
    if (is_same(gpu)) own->memory = std::min(own->memory, gpu.memory);
  }
  own->memory /= std::ranges::count_if(all, is_same);
}

std::unique_ptr<kernels::Backend> checked_backend(const kernels::Gpu& gpu, int threads) {
  std::unique_ptr<kernels::Backend> backend = kernels::cuda_backend(gpu, threads);
  if (const auto difference = first_difference(*backend, *kernels::cpu_backend(1))) {
    throw kernels::GpuError(
        fmt::format("{} failed its self-check against the CPU (please report this): {}",
                    backend->name(), *difference));
  }
  return backend;
}

std::optional<int> gpu_index(std::string_view device) {
  if (device == "cuda") return std::nullopt;
  int index = -1;
  const std::string_view digits = device.starts_with("cuda:") ? device.substr(5) : "";
  if (std::from_chars(digits.begin(), digits.end(), index).ptr != digits.end() || index < 0) {
    throw InputError(fmt::format(
        "--device \"{}\" is no device. Write auto, cpu, cuda or cuda:0; `calsweep devices` lists "
        "them.",
        device));
  }
  return index;
}

/// From rough rates for one core.
double core_seconds(const Workload& workload) {
  constexpr double kEntryReplicatesInSecond = 2e10;
  constexpr double kBinReplicatesInSecond = 1e9;
  constexpr double kSortedRowsInSecond = 1e8;
  double bins = 0;
  for (const Rule& rule : workload.rules) bins += rule.requested > 0 ? rule.requested : 100;
  const auto replicates = static_cast<double>(workload.replicates);
  const double rows = static_cast<double>(workload.rows) * (workload.sliced ? 4 : 1);
  return rows / kSortedRowsInSecond + bins * replicates / kBinReplicatesInSecond +
         (workload.clustered ? rows * replicates / kEntryReplicatesInSecond : 0);
}

}  // namespace

bool worth_a_gpu(const Workload& workload, int threads) {
  constexpr double kSecondsToStartAndCheck = 1;
  return core_seconds(workload) / threads > kSecondsToStartAndCheck;
}

int useful_threads(const Workload& workload, int granted) {
  constexpr double kSecondsForThread = 0.005;
  if (workload.sliced) return granted;  // The number of slices is not known yet.
  return static_cast<int>(
      std::min<double>(granted, 1 + core_seconds(workload) / kSecondsForThread));
}

std::unique_ptr<kernels::Backend> choose_backend(std::string_view device, const Workload& workload,
                                                 int threads, runtime::Team& team,
                                                 runtime::Monitor& monitor) {
  if (device == "cpu") return kernels::cpu_backend(threads);
  const bool automatic = device == "auto";
  const std::optional<int> index = automatic ? std::nullopt : gpu_index(device);
  std::string why_cpu = "the job is too small to gain from a GPU";
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const kernels::GpuError& error) {
      if (!automatic) throw;
      why_cpu = fmt::format("the GPU {}", error.reason());
    }
  };

  std::optional<kernels::Gpu> gpu;
  if (!automatic || worth_a_gpu(workload, threads)) {
    const kernels::GpuSurvey survey = kernels::survey_gpus();
    const auto gpus = static_cast<int>(survey.names.size());
    if (gpus == 0 && !automatic) {
      throw MachineError(
          fmt::format("--device {} needs a GPU, but {}. --device cpu gives the same tables.",
                      device, survey.why_none));
    }
    if (index >= gpus) {
      throw MachineError(fmt::format("There is no {}. The GPUs here are: {}.", device,
                                     fmt::join(survey.names, ", ")));
    }
    why_cpu = survey.why_none;
    if (gpus > 0) attempt([&] { gpu = first_usable_gpu(index, gpus, team); });
  }
  divide_memory(gpu, team);
  std::unique_ptr<kernels::Backend> backend;
  if (gpu) attempt([&] { backend = checked_backend(*gpu, threads); });
  if (backend) return backend;
  monitor.notice(fmt::format("Using the CPU: {}.", why_cpu));
  return kernels::cpu_backend(threads);
}

std::string devices_in_use(const kernels::Backend& backend, runtime::Team& team,
                           runtime::Monitor& monitor) {
  const std::vector<std::string> names = team.gather(backend.name());
  const auto on_cpu =
      std::ranges::count_if(names, [](auto& name) { return name.starts_with("cpu"); });
  if (on_cpu > 0 && on_cpu < team.size()) {
    monitor.notice(fmt::format(
        "{} of {} ranks have no GPU, and the others will wait for them. --device cuda names one.",
        on_cpu, team.size()));
  }
  return fmt::to_string(fmt::join(std::set(names.begin(), names.end()), "; "));
}

}  // namespace calsweep::pipeline
