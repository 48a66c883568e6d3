// One slice's test of recalibration: maps fitted on some clusters, and their scores on the others.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "analyses/recalibration/held_out_scores.hpp"
#include "analyses/recalibration/maps.hpp"
#include "core/rule.hpp"
#include "engine/store/batch.hpp"

namespace calsweep::analyses {

struct Maps {
  LogisticMap logistic;
  IsotonicMap isotonic;

  void members(auto& visit) { visit(logistic, isotonic); }
};

struct Trial {
  std::array<std::uint64_t, 2> clusters =
      {};  ///< The fewest that a map was fitted on, and those judged.
  /// The final maps are fitted on all rows. With folds, they stand for the judged ones too.
  Maps judged, final_maps;
  std::array<std::array<ScoreChange, 3>, 2> changes = {};  ///< By map, and by measure.

  [[nodiscard]] bool is_fitted() const { return !judged.isotonic.uppers.empty(); }
  void members(auto& visit) { visit(clusters, judged, final_maps, changes); }
};

struct TrialCells {
  std::vector<Tick> last_ticks;
  std::uint64_t one_row;  ///< The mass that is worth one forecast.
};

/// The most host memory that a trial on so many cells takes, for each thread.
std::uint64_t trial_bytes(std::size_t cells, const kernels::Split& split, const Rule& rule);

/// In two passes over the batch's entries. `cells` are each slice's, and the ECE is under `rule`.
std::vector<Trial> run_trials(const engine::Batch& batch, std::span<const TrialCells> cells,
                              const kernels::Split& split, const Rule& rule, double confidence,
                              engine::Workspace& work);

}  // namespace calsweep::analyses
