#include "analyses/skill/skill.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/paired/paired_score.hpp"
#include "analyses/slice_name.hpp"

namespace calsweep::analyses {
namespace {

using kernels::square;

/// Least squares by Gauss and Jordan's elimination. A control that the earlier ones decide gets 0.
void regress_on_controls(const SkillTotals& totals, SkillCentre& centre) {
  double system[kControls][kControls + 2];
  for (std::size_t row = 0; row < kControls; ++row) {
    for (std::size_t column = 0; column <= row; ++column)
      system[row][column] = system[column][row] = totals.product(row * (row + 1) / 2 + column);
    system[row][kControls] = totals.step_controls[row];
    system[row][kControls + 1] = totals.residual_controls[row];
  }
  for (std::size_t pivot = 0; pivot < kControls; ++pivot) {
    const double size = system[pivot][pivot];
    const bool is_decided = size <= 1e-9 * totals.product(0);
    for (double& value : system[pivot]) value = is_decided ? 0 : value / size;
    for (std::size_t row = 0; row < kControls; ++row) {
      const double times = row == pivot ? 0 : system[row][pivot];
      for (std::size_t column = 0; column < kControls + 2; ++column)
        system[row][column] -= times * system[pivot][column];
    }
  }
  for (std::size_t at = 0; at < kControls; ++at) {
    centre.of_step.lanes[at] = system[at][kControls];
    centre.of_residual.lanes[at] = system[at][kControls + 1];
  }
}

/// One slice's sums from the second round.
struct SecondRound {
  const SkillSpread& spread;
  TimedFigures scores, blend;
};

/// The controlled gain is summed as it is, and is centred here.
std::vector<kernels::Quad> with_centred_gain(std::vector<kernels::Quad> cells, double gain) {
  for (kernels::Quad& cell : cells) cell.lanes[kControlledGain] -= gain * cell[kStepShare];
  return cells;
}

/// One slice's sums from the first round.
class SliceSkill {
 public:
  SliceSkill(const engine::ResampledSlice& slice, const SkillTotals& totals, PairedUnits units)
      : slice_(slice),
        totals_(totals),
        paired_(totals.paired, units, totals.rows),
        step_squares_(totals.product(SkillTotals::kStepSquare) / units.per_mass) {}

  [[nodiscard]] SkillCentre centre() const {
    if (!has_weight()) return {};
    SkillCentre centre = {paired_.centre()};
    if (step_squares_ == 0) return centre;
    regress_on_controls(totals_, centre);
    centre.blend = totals_.product(SkillTotals::kGain) / totals_.product(SkillTotals::kStepSquare);
    // The sizes of the steps add up to at most the root of the mass times their squares. The
    // blend's part of a score is at most as much again, and a controlled residual is at most 2.
    const double per_step = 1 / (2 * std::sqrt(paired_.mass() * step_squares_));
    centre.scale = kernels::Quad::of(per_step, 1 / step_squares_, per_step, per_step);
    return centre;
  }

  [[nodiscard]] std::vector<SkillRow> rows(const SkillCentre& centre, const SecondRound& second,
                                           const Level& level) const {
    const SkillSpread& spread = second.spread;
    std::vector<SkillRow> rows = {{"brier"}, {"log_score"}};
    for (std::size_t score = 0; score < kScores; ++score) {
      SkillRow& row = rows[score];
      row.rows = static_cast<std::int64_t>(totals_.rows);
      row.clusters = static_cast<std::int64_t>(spread.clusters);
      if (!has_weight()) continue;
      row.score = totals_.scores[score] / totals_.product(0);
      row.baseline_score = totals_.scores[kScores + score] / totals_.product(0);
      row.difference = row.score - row.baseline_score;
      if (row.baseline_score > 0) row.skill = 1 - row.score / row.baseline_score;
      if (step_squares_ > 0) row.blend = centre.blend;
      if (spread.clusters < kLeastClusters) continue;
      const ScoreSpread own = spread_of(score, second);
      const Difference found = paired_score(row.difference, own, score, level);
      row.widening = own.widening(level);
      row.low = found.low;
      row.high = found.high;
      row.p_value = found.p_value;
      if (step_squares_ > 0) add_blend_interval(centre, second, level, row);
    }
    return rows;
  }

 private:
  [[nodiscard]] bool has_weight() const {
    const engine::Profile& profile = *slice_.bins.profile;
    return profile.has_weight() && paired_.mass() * profile.scale().unit >= 1e-6;
  }
  [[nodiscard]] ScoreSpread spread_of(std::size_t score, const SecondRound& second) const {
    return paired_.spread(score, second.spread.paired, slice_.support.cluster_correlation,
                          second.scores);
  }

  /// The jackknife's interval, no narrower than calibration of the mix implies.
  void add_blend_interval(const SkillCentre& centre, const SecondRound& second, const Level& level,
                          SkillRow& row) const {
    const SkillSpread& spread = second.spread;
    const double freedom =
        std::min(even_clusters(1, spread.squares[kStepShare]), static_cast<double>(row.clusters));
    const double jackknife =
        4 * spread.squares[kBlendScore] +
        spread.others[SkillSpread::kGiantBlendScore] / square(SkillSpread::kLeastShareOfOthers);
    // The Brier difference's swing is twice the step.
    const double implied =
        spread_of(0, second).implied_variance(1 - std::clamp(centre.blend, 0.0, 1.0)) *
        square(paired_.mass() / 2 / step_squares_);
    const double unit = 1 / (centre.scale[kBlendScore] * step_squares_);
    Estimate blend = {centre.blend, jackknife * square(unit), freedom, implied};
    blend.shock = second.blend.shock(kBlendScore, blend.variance_if_independent(), unit);
    row.blend_low = blend.interval(level).low;
    row.blend_high = blend.interval(level).high;

    Estimate gain = {spread.others[SkillSpread::kGain], spread.squares[kControlledGain], freedom,
                     std::lerp(spread.others[SkillSpread::kRowVariance],
                               spread.squares[kImpliedGain], slice_.support.cluster_correlation)};
    gain.shock = second.blend.shock(kControlledGain, gain.variance_if_independent());
    // Forecasts that are a function of the baseline leave steps of rounding error alone.
    const bool is_own = gain.implied / square(centre.scale[kImpliedGain] * paired_.mass()) >
                        1e-18 * spread.paired.others[0];
    row.adds_p = gain.value > 0 && is_own ? gain.p_value() : 1;
  }

  const engine::ResampledSlice& slice_;
  const SkillTotals& totals_;
  PairedScores paired_;
  double step_squares_;  ///< Each times its mass.
};

}  // namespace

Skill::Skill(std::span<const engine::ResampledSlice> slices, engine::Round& first)
    : slices_(slices), first_(first), totals_(first.totals<SkillTotals>(slices.size())) {
  for (const engine::ResampledSlice& slice : slices)
    units_.push_back(paired_units(*slice.bins.profile));
  first.steps.add(SumSkill{
      {{static_cast<std::uint32_t>(slices.size())}, {first.inputs()(ForecastTable::list())}},
      first.input(units_),
      totals_});
}

void Skill::add_to(engine::Round& second, const TimeCells& cells) {
  for (std::size_t at = 0; at < slices_.size(); ++at)
    centres_.push_back(SliceSkill(slices_[at], first_[totals_][at], units_[at]).centre());
  spreads_ = second.totals<SkillSpread>(slices_.size());
  over_time_ = cells.add_to<kernels::Exact<kernels::Quad>>(second, 2 * slices_.size());
  second.steps.add(SumSkillSpread{
      {{static_cast<std::uint32_t>(slices_.size())}, {second.inputs()(ForecastTable::list())}},
      second.input(centres_),
      spreads_,
      over_time_});
}

Rows<SkillRow> Skill::rows(const engine::Round& second, std::span<const SliceTimes> times,
                           double confidence) const {
  Rows<SkillRow> table;
  for (std::size_t at = 0; at < slices_.size(); ++at) {
    const SkillSpread& spread = second[spreads_][at];
    const SecondRound sums = {
        spread,
        {times[at], figures_by_cell(second, over_time_, 2 * at), spread.clusters},
        {times[at],
         with_centred_gain(figures_by_cell(second, over_time_, 2 * at + 1),
                           spread.others[SkillSpread::kGain]),
         spread.clusters}};
    table.push_back(
        {name_of(second.batch[at]), SliceSkill(slices_[at], first_[totals_][at], units_[at])
                                        .rows(centres_[at], sums, Level(1 - confidence))});
  }
  return table;
}

}  // namespace calsweep::analyses
