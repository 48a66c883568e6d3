#include "analyses/skill/skill.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/paired/paired_score.hpp"
#include "analyses/slice_name.hpp"
#include "analyses/verdict/verdict.hpp"
#include "engine/entries/row_passes.hpp"

namespace calsweep::analyses {
namespace {

using kernels::kControls;
using kernels::kScores;
using kernels::SkillSlice;
using kernels::SkillSpread;
using kernels::SkillTotals;

double total_of(const SkillTotals& totals, std::size_t sum) { return totals.sums[sum].value(); }
double weight_of(const SkillTotals& totals) {
  return total_of(totals, SkillTotals::kControlProduct);
}

/// Least squares by Gauss and Jordan's elimination. A control that the earlier ones decide gets 0.
void regress_on_controls(const SkillTotals& totals, SkillSlice& slice) {
  double system[kControls][kControls + 2];
  for (std::size_t row = 0; row < kControls; ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      system[row][column] = system[column][row] =
          total_of(totals, SkillTotals::kControlProduct + row * (row + 1) / 2 + column);
    }
    system[row][kControls] = total_of(totals, SkillTotals::kStepControl + row);
    system[row][kControls + 1] = total_of(totals, SkillTotals::kResidualControl + row);
  }
  for (std::size_t pivot = 0; pivot < kControls; ++pivot) {
    const double size = system[pivot][pivot];
    const bool is_decided = size <= 1e-9 * weight_of(totals);
    for (double& value : system[pivot]) value = is_decided ? 0 : value / size;
    for (std::size_t row = 0; row < kControls; ++row) {
      const double times = row == pivot ? 0 : system[row][pivot];
      for (std::size_t column = 0; column < kControls + 2; ++column)
        system[row][column] -= times * system[pivot][column];
    }
  }
  for (std::size_t at = 0; at < kControls; ++at) {
    slice.of_step[at] = system[at][kControls];
    slice.of_residual[at] = system[at][kControls + 1];
  }
}

/// Also sets what the second pass needs.
std::vector<SkillRow> estimates_of(const SkillTotals& totals,
                                   const engine::ResampledSlice& resampled, SkillSlice& slice) {
  std::vector<SkillRow> rows = {{"brier"}, {"log_score"}};
  for (SkillRow& row : rows) {
    row.rows = static_cast<std::int64_t>(totals.rows);
    row.clusters = static_cast<std::int64_t>(totals.clusters);
  }
  const engine::Profile& profile = *resampled.bins.profile;
  const double weight = weight_of(totals);
  if (!profile.has_weight() || weight < 1e-6) return rows;
  slice.correlation = resampled.support.residuals.cluster_correlation();
  // The clusters' scaled sizes then have squares that add up to at most 2^20.
  slice.scale =
      1024 / (std::sqrt(resampled.support.size_squares) / profile.weight(1) * slice.weight_of_mass);
  slice.step_squares = total_of(totals, SkillTotals::kStepSquare);
  if (slice.step_squares > 0)
    slice.blend = total_of(totals, SkillTotals::kGain) / slice.step_squares;
  regress_on_controls(totals, slice);
  for (std::size_t score = 0; score < kScores; ++score) {
    SkillRow& row = rows[score];
    row.score = total_of(totals, SkillTotals::kScore + score) / weight;
    row.baseline_score = total_of(totals, SkillTotals::kBaselineScore + score) / weight;
    row.difference = slice.differences[score] = row.score - row.baseline_score;
    if (row.baseline_score > 0) row.skill = 1 - row.score / row.baseline_score;
    if (slice.step_squares > 0) row.blend = slice.blend;
  }
  return rows;
}

ScoreSpread spread_of(const SkillSpread::OfScore& sums, double weight, double scale) {
  const double unit = 1 / (weight * scale);
  const auto square = [&](const kernels::ScoreCounter& sum) { return sum.value() * unit * unit; };
  return {square(sums.squares),
          square(sums.cubes) * unit * SkillSpread::kCubeUnit,
          sums.surprise.value() / weight,
          sums.slope.value() / weight,
          {square(sums.variances[0]), square(sums.variances[1]), square(sums.variances[2])}};
}

/// The jackknife's interval, no narrower than calibration of the mix implies.
void add_blend_interval(const SkillSpread& spread, const SkillSlice& slice, double weight,
                        const Level& level, SkillRow& row) {
  const double freedom = std::clamp(SkillSpread::kCubeUnit / spread.share_squares.value(), 2.0,
                                    static_cast<double>(row.clusters));
  const double implied = spread_of(spread.scores[0], weight, slice.scale)
                             .implied_variance(1 - std::clamp(slice.blend, 0.0, 1.0));
  const double half =
      std::max(level.t(freedom) * std::sqrt(spread.blend_squares.value()) / slice.scale,
               level.z() * std::sqrt(implied) * weight / 2) /
      slice.step_squares;
  row.blend_low = slice.blend - half;
  row.blend_high = slice.blend + half;
  const double gain = spread.gain.value() * slice.scale;
  // Forecasts that are a function of the baseline leave a gain of rounding error alone.
  const bool is_own = spread.gain_variance.value() > 1e-12;
  row.adds_p =
      gain > 0 && is_own
          ? std::max(student_p_value(gain / std::sqrt(spread.gain_squares.value()), freedom),
                     normal_p_value(gain / std::sqrt(spread.gain_variance.value())))
          : 1;
}

void add_intervals(const SkillSpread& spread, const SkillSlice& slice, double weight,
                   const Level& level, std::span<SkillRow> rows) {
  if (static_cast<std::uint64_t>(rows[0].clusters) < kLeastClusters ||
      !(spread.size_squares.value() > 0))
    return;
  const double size = weight * slice.scale;
  const double clusters = std::max(2.0, size * size / spread.size_squares.value());
  for (std::size_t score = 0; score < kScores; ++score) {
    SkillRow& row = rows[score];
    const Difference found =
        paired_score(row.difference, spread_of(spread.scores[score], weight, slice.scale), score,
                     clusters, level);
    row.low = found.low;
    row.high = found.high;
    row.p_value = found.p_value;
    if (slice.step_squares > 0) add_blend_interval(spread, slice, weight, level, row);
  }
}

template <class Pass, class Counts>
std::vector<Counts> counted(const engine::Batch& batch, const std::vector<SkillSlice>& slices,
                            engine::Workspace& work) {
  const auto inputs = work.backend.inputs();
  const std::vector<std::uint64_t> counters = engine::count_rows(
      batch, Pass{(*inputs)(slices)}, kernels::counters_in<Counts>(slices.size()), work);
  const auto* first = reinterpret_cast<const Counts*>(counters.data());
  return {first, first + slices.size()};
}

}  // namespace

Rows<SkillRow> skill_against_baseline(const engine::StoredRows& rows,
                                      std::span<const engine::ResampledSlice> slices,
                                      const Plan& plan, engine::Workspace& work) {
  work.monitor.phase("baseline");
  const engine::Batch batch(
      rows, std::span(rows.catalog.slices).subspan(slices[0].index, slices.size()), work);
  std::vector<SkillSlice> layouts;
  for (const engine::ResampledSlice& slice : slices)
    layouts.push_back({slice.bins.profile->scale().unit});
  const auto totals = counted<kernels::SkillTotalsPass, SkillTotals>(batch, layouts, work);
  Rows<SkillRow> table;
  for (std::size_t at = 0; at < slices.size(); ++at) {
    table.push_back({name_of(batch[at]), estimates_of(totals[at], slices[at], layouts[at])});
  }
  const auto spreads = counted<kernels::SkillSpreadPass, SkillSpread>(batch, layouts, work);
  for (std::size_t at = 0; at < slices.size(); ++at) {
    add_intervals(spreads[at], layouts[at], weight_of(totals[at]), Level(1 - plan.confidence),
                  table[at].rows);
  }
  return table;
}

}  // namespace calsweep::analyses
