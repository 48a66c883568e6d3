// All that is done with a batch of slices, from their profiles to their tables.
#pragma once

#include <optional>
#include <span>

#include "analyses/recalibration/recalibrate.hpp"
#include "analyses/verdict/run_shocks.hpp"
#include "pipeline/slice_tables.hpp"

namespace calsweep::pipeline {

/// What lasts from batch to batch.
struct RunParts {
  const engine::StoredRows& rows;
  const engine::RuleSet& rules;
  const Plan& plan;
  runtime::Checkpoint& checkpoint;
  engine::Workspace& work;
  analyses::RunShocks& shocks;
  std::optional<analyses::Recalibration>& recalibration;
  SliceTables& tables;
  RunRecord& record;
};

/// The profiles are those of the catalog's slices from `first` on. Every rank calls this.
void run_batch(const RunParts& run, std::size_t first, std::span<const engine::Profile> profiles);

}  // namespace calsweep::pipeline
