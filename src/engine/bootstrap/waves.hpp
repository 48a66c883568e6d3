// Makes replicates a wave at a time, so that memory does not grow with their number.
#pragma once

#include <span>
#include <vector>

#include "engine/bootstrap/replicates.hpp"
#include "engine/workspace.hpp"
#include "runtime/checkpoint.hpp"

namespace calsweep::engine {

/// A slice's progress in a checkpoint.
struct SavedReplicates {
  std::uint32_t tiles = 0;
  std::vector<kernels::Moments> spans;
  std::vector<float> noise;
  std::vector<kernels::SeriesSums> series;
  std::vector<double> values;

  void members(auto& visit) { visit(tiles, spans, noise, series, values); }
};

/// The replicates of the catalog's slices from `first` on. By cluster, the resampler must hold
/// their entries; if `ranks_split_entries`, only this rank's. It goes on from the checkpoint, and
/// saves there now and then, at its end, and if stopped.
std::vector<Replicates> run_waves(std::span<const SliceLayout> layouts, std::size_t first,
                                  bool ranks_split_entries, runtime::Checkpoint& checkpoint,
                                  Workspace& work);

}  // namespace calsweep::engine
