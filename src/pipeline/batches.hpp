// Divides the slices into batches that fit the memory and suit the device.
#pragma once

#include <functional>
#include <span>

#include "calsweep/plan.hpp"
#include "engine/binning/slice_bins.hpp"

namespace calsweep::pipeline {

/// Takes the profiles of the catalog's slices from `first` on.
using BatchTask = std::function<void(std::size_t first, std::span<const engine::Profile>)>;

/// In the catalog's order, and alike on every rank. It sets `rules.common` before the first.
void for_each_batch(const engine::StoredRows& rows, engine::RuleSet& rules, const Plan& plan,
                    engine::Workspace& work, const BatchTask& task);

/// What the rows take, and about the most that one slice will. Every rank calls it.
runtime::Demands demands_of(const engine::StoredRows& rows, engine::RuleSet rules, const Plan& plan,
                            runtime::Team& team);

}  // namespace calsweep::pipeline
