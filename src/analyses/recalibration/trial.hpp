// One slice's test of recalibration: the maps fitted on one side of the split, and their scores on
// the other.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "analyses/recalibration/held_out_scores.hpp"
#include "analyses/recalibration/maps.hpp"
#include "core/rule.hpp"
#include "engine/store/batch.hpp"

namespace calsweep::analyses {

struct Trial {
  std::array<std::uint64_t, 2> clusters = {};  ///< Fitted on, and held out.
  LogisticMap logistic;
  IsotonicMap isotonic;
  std::array<std::array<ScoreChange, 3>, 2> changes = {};  ///< By map, and by measure.

  [[nodiscard]] bool is_fitted() const { return !isotonic.uppers.empty(); }
  void members(auto& visit) { visit(clusters, logistic, isotonic, changes); }
};

/// The most host memory that a trial on so many cells takes, for each thread.
std::uint64_t trial_bytes(std::size_t cells, const Rule& rule);

/// In two passes over the batch's entries. `cells` are each slice's, and the ECE is under `rule`.
std::vector<Trial> run_trials(const engine::Batch& batch, std::span<const std::vector<Tick>> cells,
                              const kernels::Split& split, const Rule& rule, double confidence,
                              engine::Workspace& work);

}  // namespace calsweep::analyses
