// Passes over the rows of each cluster.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/store/batch.hpp"

namespace calsweep::engine {

/// Runs the pass on every cluster, and returns so many counters summed over the threads and the
/// ranks.
std::vector<std::uint64_t> count_rows(const Batch& batch, const kernels::RowPass& pass,
                                      std::uint64_t counters, Workspace& work);

}  // namespace calsweep::engine
