// Slices' tests of the blend: fitted on some clusters, and judged against the baseline on the
// others.
#pragma once

#include "analyses/recalibration/blend_sums.hpp"
#include "analyses/recalibration/held_out_scores.hpp"
#include "analyses/recalibration/split.hpp"
#include "core/rule.hpp"

namespace calsweep::analyses {

struct BlendTrial {
  /// The fewest that it was fitted on, and those judged. Only those with a baseline count.
  std::array<std::uint64_t, 2> clusters = {};
  double judged_share = kNoValue, final_share = kNoValue;  ///< Of the forecasts, from 0 to 1.
  std::array<ScoreChange, kMeasures> changes = {};

  [[nodiscard]] bool is_fitted() const { return !std::isnan(final_share); }
};

/// Each call comes after the round of the one before has run.
class BlendTrials {
 public:
  /// `per_mass` brings the mass of each of the batch's slices below 1.
  BlendTrials(const engine::Batch& batch, std::span<const double> per_mass,
              const ChosenSplit& split, engine::Round& first);
  /// Fits the blends, and has the round score them. The ECE is under `rule`.
  void add_to(engine::Round& second, const Rule& rule);
  [[nodiscard]] BlendTrial finish(std::size_t slice, const engine::Round& second,
                                  const SliceTimes& times, const Level& level) const;

 private:
  [[nodiscard]] PassOverQuotes pass_with(std::size_t parts, engine::Round& round) const;

  engine::TimeClusters timer_;
  std::span<const double> per_mass_;
  const ChosenSplit& split_;
  const engine::Round& first_;
  kernels::TotalsList<BlendTotals> folds_;
  SumHeldOutBlends held_out_ = {};
  std::vector<BlendTrial> trials_;
};

}  // namespace calsweep::analyses
