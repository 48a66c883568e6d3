// Chooses the CPU or a GPU.
#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "calsweep/plan.hpp"
#include "engine/workspace.hpp"
#include "pipeline/cpu_time.hpp"
#include "pipeline/self_check.hpp"

namespace calsweep::pipeline {

/// Whether work that a GPU would take over lasts longer on the CPU than a GPU takes to start.
bool worth_a_gpu(double core_seconds, int threads);

/// A thread that has only moments of work costs more than it saves.
int useful_threads(const Workload& workload, int granted);

/// The driver and a GPU start, and are checked against the CPU, on a thread of their own while the
/// archive is read. Under "auto" that happens only if the job may be long; the rows then decide,
/// and a GPU that cannot start or that fails the check gives way to the CPU. Every rank makes the
/// same calls, each of which may throw InputError or MachineError.
class DeviceChoice {
 public:
  /// A backend that is `given` is taken as it is.
  DeviceChoice(const kernels::Backend* given, std::string_view device, const Workload& workload,
               engine::Host& host, const Plan& plan);
  DeviceChoice(const DeviceChoice&) = delete;
  DeviceChoice& operator=(const DeviceChoice&) = delete;
  /// Waits for the step of the start that is under way.
  ~DeviceChoice() { unwanted_ = true; }

  /// Throws at once if a GPU that was asked for has failed.
  void poll();
  const kernels::Backend& backend(const engine::StoredRows& rows);

 private:
  /// A checked GPU, or why there is none.
  using Started = std::variant<kernels::Gpu, std::string>;

  /// Sets aside the host memory that a GPU needs.
  void start();
  [[nodiscard]] Started start_and_check(int local_rank, int local_size) const;
  /// Null if "auto" finds no GPU that works.
  std::unique_ptr<kernels::Backend> gpu_backend();
  void give_way(std::string_view why) const;

  const kernels::Backend* given_;
  std::string device_;
  std::optional<int> index_;
  Workload workload_;
  engine::Host& host_;
  Checked checked_;
  std::size_t pinned_bytes_ = 0;
  std::atomic<bool> unwanted_ = false;
  std::shared_future<Started> started_;  ///< Its thread reads the members above.
  std::unique_ptr<kernels::Backend> chosen_;
};

/// Names each device of the team once, with a notice if only some ranks have a GPU.
std::string devices_in_use(const kernels::Backend& backend, runtime::Team& team,
                           runtime::Reporter& reporter);

}  // namespace calsweep::pipeline
