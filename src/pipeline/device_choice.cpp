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
kernels::Gpu first_usable_gpu(std::optional<int> index, int gpus, int local_rank) {
  if (index) return kernels::open_gpu(*index);
  for (int tried = 0;; ++tried) {
    try {
      return kernels::open_gpu((local_rank + tried) % gpus);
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

void check_against_cpu(kernels::Gpu gpu, bool with_decisions) {
  gpu.memory = std::min<std::size_t>(gpu.memory, 256 << 20);  // Other ranks may share the card.
  const std::unique_ptr<kernels::Backend> backend = kernels::cuda_backend(gpu);
  if (const auto difference = first_difference(*backend, *kernels::cpu_backend(), with_decisions)) {
    throw kernels::GpuError(
        fmt::format("{} failed its self-check against the CPU (please report this): {}",
                    backend->name(), *difference));
  }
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

DeviceChoice::DeviceChoice(const kernels::Backend* given, std::string_view device,
                           const Workload& workload, engine::Host& host, const Plan& plan)
    : given_(given), automatic_(device == "auto"), host_(host) {
  if (given != nullptr || device == "cpu") return;
  const std::optional<int> index = automatic_ ? std::nullopt : gpu_index(device);
  why_cpu_ = "the job is too small to gain from a GPU";
  if (automatic_ && !worth_a_gpu(workload, host.budget.threads)) return;
  // On every rank, with a GPU or not, so that all batch alike.
  pinned_bytes_ = std::clamp<std::size_t>(host.budget.memory / 64, 2 << 20, 64 << 20);
  host.budget.set_aside(pinned_bytes_);
  const kernels::GpuSurvey survey = kernels::survey_gpus();
  const auto gpus = static_cast<int>(survey.names.size());
  if (gpus == 0 && !automatic_) {
    throw MachineError(
        fmt::format("--device {} needs a GPU, but {}. --device cpu gives the same tables.", device,
                    survey.why_none));
  }
  if (index >= gpus) {
    throw MachineError(fmt::format("There is no {}. The GPUs here are: {}.", device,
                                   fmt::join(survey.names, ", ")));
  }
  why_cpu_ = survey.why_none;
  if (gpus == 0) return;
  const bool decides =
      !plan.weight.empty() || !plan.baseline.empty() || !plan.search.empty() || plan.monitor;
  gpu_ = std::async(std::launch::async, [index, gpus, decides, own = host.team.local_rank()] {
    const kernels::Gpu gpu = first_usable_gpu(index, gpus, own);
    check_against_cpu(gpu, decides);
    return gpu;
  });
}

void DeviceChoice::poll() {
  if (!automatic_ && gpu_.valid() &&
      gpu_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    gpu_.get();
}

const kernels::Backend& DeviceChoice::backend() {
  if (given_ != nullptr) return *given_;
  host_.monitor.phase("open");
  std::optional<kernels::Gpu> gpu;
  try {
    if (gpu_.valid()) gpu = gpu_.get();
  } catch (const kernels::GpuError& error) {
    if (!automatic_) throw;
    why_cpu_ = fmt::format("the GPU {}", error.reason());
  }
  divide_memory(gpu, host_.team);
  if (!gpu && automatic_) host_.monitor.notice(fmt::format("Using the CPU: {}.", why_cpu_));
  chosen_ = gpu ? kernels::cuda_backend(*gpu, pinned_bytes_) : kernels::cpu_backend();
  return *chosen_;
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
