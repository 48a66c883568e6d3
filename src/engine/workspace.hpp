// What every step of a run works with.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "kernels/backend.hpp"
#include "runtime/budget.hpp"
#include "runtime/host_array.hpp"
#include "runtime/monitor.hpp"
#include "runtime/team.hpp"

namespace calsweep::engine {

struct Workspace {
  const kernels::Backend& backend;
  runtime::Team& team;
  runtime::Monitor& monitor;
  runtime::Budget budget;
  std::filesystem::path spill_folder;
  std::vector<std::unique_ptr<kernels::Sorter>> sorters;  ///< One for each thread.
  std::uint64_t spilled_bytes = 0;
  /// Kept from batch to batch, because fresh memory is slow.
  runtime::HostArray<kernels::Moments> swept_moments = {};
  runtime::HostArray<double> swept_series = {};
};

}  // namespace calsweep::engine
