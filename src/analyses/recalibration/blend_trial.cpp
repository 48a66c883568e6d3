#include "analyses/recalibration/blend_trial.hpp"

#include <algorithm>

namespace calsweep::analyses {
namespace {

/// By least squares. Past the last fold, none is left out.
double share_without(std::span<const BlendTotals> folds, std::size_t left_out) {
  kernels::Exact<kernels::Quad> sums = {};
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    if (fold != left_out) sums += folds[fold].values;
  }
  const double step_squares = sums[BlendTotals::kStepSquare];
  return step_squares > 0 ? std::clamp(sums[BlendTotals::kGain] / step_squares, 0.0, 1.0) : 0;
}

}  // namespace

BlendTrials::BlendTrials(const engine::Batch& batch, std::span<const double> per_mass,
                         const ChosenSplit& split, engine::Round& first)
    : timer_{batch.slice_map(), split.by_time()},
      per_mass_(per_mass),
      split_(split),
      first_(first),
      folds_(first.totals<BlendTotals>(per_mass.size() * Split::kMostFolds)),
      trials_(per_mass.size()) {
  first.steps.add(timer_).add(SumBlendFolds{pass_with(per_mass.size(), first), folds_});
}

PassOverQuotes BlendTrials::pass_with(std::size_t parts, engine::Round& round) const {
  return {static_cast<std::uint32_t>(parts), split_.placed_in(round),
          round.input(std::vector(per_mass_.begin(), per_mass_.end()))};
}

void BlendTrials::add_to(engine::Round& second, const Rule& rule) {
  std::vector<double> shares;
  for (std::size_t at = 0; at < trials_.size(); ++at) {
    const auto folds = first_[folds_].subspan(at * Split::kMostFolds, split_.folds());
    shares.push_back(0);
    for (std::size_t fold = split_.first_judged(); fold < folds.size(); ++fold)
      shares.push_back(share_without(folds, fold));
    BlendTrial& trial = trials_[at];
    trial.clusters = split_.fitted_and_judged(folds);
    if (std::ranges::min(trial.clusters) < kFewestClustersOnSide) continue;
    trial.final_share = share_without(folds, folds.size());
    trial.judged_share = split_.by_time() ? shares.back() : trial.final_share;
  }
  std::vector<Tick> edges = rule.edges;
  for (Tick& edge : edges) edge -= rule.left_closed ? 1 : 0;
  edges.push_back(kTicksInOne);
  const auto bins = static_cast<std::uint32_t>(edges.size());
  const std::size_t groups = trials_.size() * Split::kGroups;
  held_out_ = {pass_with(shares.size() * bins, second),
               second.input(shares),
               second.input(std::move(edges)),
               bins,
               second.totals<HeldOutTotals>(groups),
               second.totals<kernels::Exact<double>>(groups * kVersions * bins)};
  second.steps.add(timer_).add(held_out_, held_out_.mixes());
}

BlendTrial BlendTrials::finish(std::size_t slice, const engine::Round& second,
                               const SliceTimes& times, const Level& level) const {
  BlendTrial trial = trials_[slice];
  if (!trial.is_fitted()) return trial;
  const std::size_t residuals = std::size_t{Split::kGroups} * kVersions * held_out_.bins;
  trial.changes =
      HeldOutScores(second[held_out_.of_groups].subspan(slice * Split::kGroups, Split::kGroups),
                    second[held_out_.residuals].subspan(slice * residuals, residuals),
                    split_.by_time(), times)
          .changes(1, level);
  return trial;
}

}  // namespace calsweep::analyses
