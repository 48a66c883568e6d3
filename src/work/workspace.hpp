// What every step of a run works with.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/host_array.hpp"
#include "work/budget.hpp"
#include "work/monitor.hpp"
#include "work/team.hpp"

namespace calsweep {

struct Workspace {
  const Backend& backend;
  Team& team;
  Monitor& monitor;
  Budget budget;
  std::filesystem::path spill_folder;
  std::vector<std::unique_ptr<Sorter>> sorters;  ///< One for each thread.
  std::uint64_t spilled_bytes = 0;
  /// Kept from batch to batch, because fresh memory is slow.
  HostArray<Moments> swept_moments = {};
  HostArray<double> swept_series = {};
};

}  // namespace calsweep
