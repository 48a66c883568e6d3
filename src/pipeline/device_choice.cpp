#include "pipeline/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

#include "pipeline/card_choice.hpp"

namespace calsweep::pipeline {
namespace {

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

Checked kernels_of(const Plan& plan, const Workload& workload) {
  if (!plan.compare.empty() || plan.recalibrate || !plan.weight.empty() || !plan.baseline.empty() ||
      !plan.search.empty() || plan.monitor)
    return Checked::everything;
  return workload.clustered ? Checked::by_cluster : Checked::by_row;
}

void check_against_cpu(kernels::Gpu gpu, Checked checked) {
  gpu.memory = std::min<std::size_t>(gpu.memory, 256 << 20);  // Other ranks may share the card.
  const std::unique_ptr<kernels::Backend> backend = kernels::cuda_backend(gpu);
  if (const auto difference = first_difference(*backend, *kernels::cpu_backend(), checked)) {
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

}  // namespace

bool worth_a_gpu(double core_seconds, int threads) {
  constexpr double kSecondsToStartAndCheck = 1;
  return core_seconds / threads > kSecondsToStartAndCheck;
}

int useful_threads(const Workload& workload, int granted) {
  constexpr double kSecondsForThread = 0.005;
  if (workload.sliced) return granted;  // The number of slices is not known yet.
  return static_cast<int>(
      std::min<double>(granted, 1 + guessed_core_seconds(workload) / kSecondsForThread));
}

DeviceChoice::DeviceChoice(const kernels::Backend* given, std::string_view device,
                           const Workload& workload, engine::Host& host, const Plan& plan)
    : given_(given),
      device_(device),
      workload_(workload),
      host_(host),
      checked_(kernels_of(plan, workload)) {
  if (given != nullptr || device == "cpu") return;
  if (device != "auto") index_ = gpu_index(device);
  if (device != "auto" || worth_a_gpu(guessed_core_seconds(workload), host.budget.threads)) start();
}

void DeviceChoice::start() {
  // On every rank, with a GPU or not, so that all batch alike.
  pinned_bytes_ =
      std::clamp<std::size_t>(host_.budget.memory / 64, kernels::kLeastPinnedBytes, 64 << 20);
  host_.budget.set_aside(pinned_bytes_);
  started_ = std::async(std::launch::async, &DeviceChoice::start_and_check, this,
                        host_.team.local_rank(), host_.team.local_size());
}

DeviceChoice::Started DeviceChoice::start_and_check(int local_rank, int local_size) const {
  const kernels::GpuSurvey survey = kernels::survey_gpus();
  if (survey.names.empty() && device_ != "auto") {
    throw MachineError(
        fmt::format("--device {} needs a GPU, but {}. --device cpu gives the same tables.", device_,
                    survey.why_none));
  }
  if (index_ >= std::ssize(survey.names)) {
    throw MachineError(fmt::format("There is no {}. The GPUs here are: {}.", device_,
                                   fmt::join(survey.names, ", ")));
  }
  if (survey.names.empty() || unwanted_) return survey.why_none;
  const kernels::Gpu gpu =
      index_ ? kernels::open_gpu(*index_) : freest_gpu(survey, local_rank, local_size);
  if (!unwanted_) check_against_cpu(gpu, checked_);
  return gpu;
}

void DeviceChoice::poll() {
  if (device_ != "auto" && started_.valid() &&
      started_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    started_.get();
}

const kernels::Backend& DeviceChoice::backend(const engine::StoredRows& rows) {
  if (given_ != nullptr) return *given_;
  host_.reporter.phase("open");
  if (device_ == "auto" &&
      !worth_a_gpu(core_seconds(workload_, rows, host_.team), host_.budget.threads)) {
    unwanted_ = true;
    host_.reporter.note_routine("Using the CPU: the job is too small to gain from a GPU.");
  } else if (device_ != "cpu") {
    chosen_ = gpu_backend();
  }
  if (!chosen_) chosen_ = kernels::cpu_backend();
  return *chosen_;
}

std::unique_ptr<kernels::Backend> DeviceChoice::gpu_backend() {
  const auto unless_it_fails = [&](const auto& step) {
    try {
      step();
    } catch (const kernels::GpuError& error) {
      if (device_ != "auto") throw;
      give_way(fmt::format("the GPU {}", error.reason()));
    }
  };
  if (!started_.valid()) start();
  std::optional<kernels::Gpu> gpu;
  unless_it_fails([&] {
    const Started& started = started_.get();
    if (const auto* why_none = std::get_if<std::string>(&started)) return give_way(*why_none);
    gpu = std::get<kernels::Gpu>(started);
  });
  divide_memory(gpu, host_.team);
  std::unique_ptr<kernels::Backend> backend;
  if (gpu) unless_it_fails([&] { backend = kernels::cuda_backend(*gpu, pinned_bytes_); });
  return backend;
}

void DeviceChoice::give_way(std::string_view why) const {
  host_.reporter.notice(fmt::format("Using the CPU: {}.", why));
}

std::string devices_in_use(const kernels::Backend& backend, runtime::Team& team,
                           runtime::Reporter& reporter) {
  const std::vector<std::string> names = team.gather(backend.name());
  const auto on_cpu =
      std::ranges::count_if(names, [](auto& name) { return name.starts_with("cpu"); });
  if (on_cpu > 0 && on_cpu < team.size()) {
    reporter.notice(fmt::format(
        "{} of {} ranks have no GPU, and the others will wait for them. --device cuda names one.",
        on_cpu, team.size()));
  }
  return fmt::to_string(fmt::join(std::set(names.begin(), names.end()), "; "));
}

}  // namespace calsweep::pipeline
