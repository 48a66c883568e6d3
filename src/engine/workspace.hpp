// What every step of a run works with.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "input/source/read_options.hpp"
#include "kernels/backend.hpp"
#include "runtime/budget.hpp"
#include "runtime/reporter.hpp"
#include "runtime/team.hpp"

namespace calsweep::engine {

/// This process's part in a run.
struct Host {
  runtime::Team& team;
  runtime::Reporter& reporter;
  runtime::Budget budget;
  std::filesystem::path spill_folder;

  /// For reading this rank's share of an archive.
  [[nodiscard]] input::ReadOptions read_options() const {
    return {budget.threads, budget.chunk_rows, [this](double done) { reporter.progress(done); },
            team.rank(), team.size()};
  }
};

/// A host with its device.
struct Workspace : Host {
  Workspace(const Host& host, const kernels::Backend& device, std::uint64_t seed)
      : Host(host),
        backend(device),
        sizes(device.sizes(budget)),
        resampler(device.resampler(seed, budget, spill_folder)) {
    while (std::ssize(workers) < sizes.workers) workers.push_back(device.worker());
  }

  const kernels::Backend& backend;
  kernels::Sizes sizes;
  std::vector<std::unique_ptr<kernels::Worker>> workers;
  std::unique_ptr<kernels::Resampler> resampler;
};

}  // namespace calsweep::engine
