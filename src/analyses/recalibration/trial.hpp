// Slices' tests of recalibration: maps fitted on some clusters, and their scores on the others.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "analyses/recalibration/blend_trial.hpp"
#include "analyses/recalibration/maps.hpp"
#include "analyses/recalibration/split.hpp"
#include "core/rule.hpp"
#include "engine/binning/profile.hpp"
#include "engine/clusters/cells.hpp"
#include "engine/clusters/round.hpp"

namespace calsweep::analyses {

struct Trial {
  /// The fewest that a map was fitted on, and those judged.
  std::array<std::uint64_t, 2> clusters = {};
  /// The final maps are fitted on all rows. With folds, they stand for the judged ones too.
  Maps judged, final_maps;
  std::array<std::array<ScoreChange, kMeasures>, kMethods.size()> changes =
      {};  ///< By map, and by measure.
  BlendTrial blend;

  [[nodiscard]] bool is_fitted() const { return !judged.isotonic.uppers.empty(); }
  void members(auto& visit) { visit(clusters, judged, final_maps, changes, blend); }
};

/// The most that a slice's trial adds to the totals and the lists of both rounds.
std::uint64_t trial_bytes(std::size_t cells, const Rule& rule, bool has_baseline);

/// Each call comes after the round of the one before has run.
class Trials {
 public:
  /// The slices are some of the round's. The ECE is under `rule`.
  Trials(std::span<const slicing::Slice> slices, std::span<const engine::Profile> profiles,
         const ChosenSplit& split, const Rule& rule, engine::Workspace& work, engine::Round& first);
  /// Fits the maps, and has the round score them.
  void add_to(engine::Round& second);
  std::vector<Trial> finish(const engine::Round& second, std::span<const SliceTimes> times,
                            double confidence);

 private:
  engine::Steps<DealtTable>& add_deals(engine::Round& round) const;

  std::span<const engine::Profile> profiles_;
  const ChosenSplit& split_;
  const Rule& rule_;
  int threads_;
  const engine::Round& first_;
  engine::Batch batch_;
  std::vector<std::vector<Tick>> last_ticks_;
  std::vector<double> per_mass_;
  engine::Cells cells_;
  engine::CellMap cell_map_;
  kernels::TotalsList<std::uint64_t> masses_;
  kernels::TotalsList<FoldSizes> sizes_;
  SumHeldOut held_out_ = {};
  std::optional<BlendTrials> blends_;
  std::vector<Trial> trials_;
};

}  // namespace calsweep::analyses
