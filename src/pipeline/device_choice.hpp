// Chooses the CPU or a GPU.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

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

/// A GPU is checked against the CPU before it is used. Under "auto", one that cannot start or
/// that fails the check gives way to the CPU. Throws InputError or MachineError.
std::unique_ptr<kernels::Backend> choose_backend(std::string_view device, const Workload& workload,
                                                 int threads, runtime::Team& team,
                                                 runtime::Monitor& monitor);

/// Names each device of the team once, with a notice if only some ranks have a GPU.
std::string devices_in_use(const kernels::Backend& backend, runtime::Team& team,
                           runtime::Monitor& monitor);

}  // namespace calsweep::pipeline
