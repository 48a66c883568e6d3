// One pass over the clusters gives a batch's support and the terms of its replicates.
#pragma once

#include <span>

#include "engine/bootstrap/block_store.hpp"
#include "engine/bootstrap/replicates.hpp"

namespace calsweep::engine {

/// Fills in each slice's support and sample totals. The slices' totals follow one another.
void pass_over_clusters(const StoredRows& rows, std::span<SliceWork> slices, std::uint64_t seed,
                        BlockStore& blocks, Workspace& work);

}  // namespace calsweep::engine
