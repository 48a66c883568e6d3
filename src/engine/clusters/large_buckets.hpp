// Cuts a bucket that is too large for one table into shards, by way of a temporary file.
#pragma once

#include "engine/workspace.hpp"
#include "kernels/clusters/cluster_table.hpp"

namespace calsweep::engine {

/// The bucket is the one part of `whole`. Each shard has whole clusters, or a piece of one large
/// cluster, and about `most_rows` at most. With `whole_questions`, a larger question stays whole.
void cut_large_bucket(const kernels::ClusterShard& whole, std::uint64_t most_rows,
                      bool whole_questions, const Host& host,
                      const std::function<void(kernels::ClusterShard)>& take);

}  // namespace calsweep::engine
