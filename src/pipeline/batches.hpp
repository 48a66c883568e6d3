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

}  // namespace calsweep::pipeline
