// Chooses the CPU or a GPU.
#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <span>
#include <string_view>

#include "calsweep/plan.hpp"
#include "core/rule.hpp"
#include "engine/workspace.hpp"

namespace calsweep::pipeline {

/// What is known of a job before its rows are read.
struct Workload {
  std::uint64_t rows = 0;
  bool clustered = false;
  bool sliced = false;
  std::int64_t replicates = 0;
  std::span<const Rule> rules;
};

/// Whether the work that a GPU would take over lasts longer on the CPU than a GPU takes to start.
bool worth_a_gpu(const Workload& workload, int threads);

/// A thread that has only moments of work costs more than it saves.
int useful_threads(const Workload& workload, int granted);

/// A GPU starts, and is checked against the CPU, on a thread of its own while the archive is read.
/// Under "auto", one that cannot start or that fails the check gives way to the CPU. Every rank
/// makes the same calls, each of which may throw InputError or MachineError.
class DeviceChoice {
 public:
  /// A backend that is `given` is taken as it is. Sets aside the host memory that a GPU needs.
  DeviceChoice(const kernels::Backend* given, std::string_view device, const Workload& workload,
               engine::Host& host, const Plan& plan);

  /// Throws at once if a GPU that was asked for has failed.
  void poll();
  const kernels::Backend& backend();

 private:
  const kernels::Backend* given_;
  bool automatic_;
  engine::Host& host_;
  std::size_t pinned_bytes_ = 0;
  std::string why_cpu_;
  std::shared_future<kernels::Gpu> gpu_;
  std::unique_ptr<kernels::Backend> chosen_;
};

/// Names each device of the team once, with a notice if only some ranks have a GPU.
std::string devices_in_use(const kernels::Backend& backend, runtime::Team& team,
                           runtime::Monitor& monitor);

}  // namespace calsweep::pipeline
