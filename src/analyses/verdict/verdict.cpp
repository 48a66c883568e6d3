#include "analyses/verdict/verdict.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/multiplicity.hpp"
#include "analyses/verdict/open_rows.hpp"

namespace calsweep::analyses {
namespace {

double design_effect(const engine::Support& support, double weight) {
  return 1 + support.cluster_correlation * (support.size_squares / weight - 1);
}

/// The jackknife's intervals have fewer degrees of freedom where a few clusters can move the
/// estimate most, and where one outcome is seldom seen.
void add_fit(const engine::Support& support, const Residuals& sums, double weight,
             const Level& level, SliceRow& row) {
  if (!sums.fit) return;
  const Fit& fit = *sums.fit;
  row.slope = fit.slope;
  row.intercept = fit.intercept;
  if (support.clusters < kLeastClusters || sums.sum_of(kIndispensable) > 0) return;
  const double rarer = weight * std::min(row.base_rate, 1 - row.base_rate);
  const double by_events = rarer / design_effect(support, weight) - 2;
  const auto set_ends = [&](double estimate, double error, ClusterProduct change,
                            ClusterProduct reach, ClusterProduct reach_square, double& low,
                            double& high) {
    const double by_reach = sums.sum_of(reach) * sums.sum_of(reach) / sums.sum_of(reach_square);
    const double half = Estimate{estimate, error * error * sums.sum_of(change),
                                 std::max(2.0, std::fmin(by_events, by_reach))}
                            .reach(level);
    // Mirrored YES and NO rows fix the intercept at 0.
    if (!(half > 1e-6 * error)) return;
    low = estimate - half;
    high = estimate + half;
  };
  set_ends(fit.slope, fit.slope_error, kSlopeChange, kSlopeReach, kSlopeReachSquare, row.slope_low,
           row.slope_high);
  set_ends(fit.intercept, fit.intercept_error, kInterceptChange, kInterceptReach,
           kInterceptReachSquare, row.intercept_low, row.intercept_high);
}

/// The wider of the interval that the clusters show and the one that calibration implies.
void add_gap_interval(const engine::Support& support, const Residuals& residuals, double count,
                      const Contrast& shift, const Plan& plan, double times, SliceRow& row) {
  const Level level(1 - plan.confidence);
  const double clusters = even_clusters(count, support.size_squares);
  const double squares = residuals.variance * residuals.sum_of(kGapSquare);
  double half =
      Estimate::of_clusters(shift.value, squares, clusters, shift.implied).reach(level) / count;
  // Forecasts that were all certain and right show no variance, and imply none.
  if (half == 0) half = level.wilson(0, clusters).high;
  row.mean_gap_low = std::max(row.mean_gap - half, -row.mean_probability);
  row.mean_gap_high = std::min(row.mean_gap + half, 1 - row.mean_probability);
  const Level needed(level.alpha() * shift.weight / times);
  const double critical = needed.t(static_cast<double>(support.clusters - 1));
  const double error = shift.error() > 0 ? shift.error() / count : half / level.z();
  row.detectable_gap = std::min(1.0, (critical + kFourInFive) * error);
  const double growth = (needed.z() + kFourInFive) * error / plan.detect;
  row.clusters_needed = std::max<double>(
      kLeastClusters, std::ceil(static_cast<double>(support.clusters) * growth * growth));
}

Miscalibration miscalibration_of(const Contrast& contrast, const Residuals& residuals,
                                 const SliceRow& row, bool recalibrated) {
  using enum Miscalibration::Shape;
  RangeGap gap = {
      {}, static_cast<double>(row.resolved), row.mean_probability, row.base_rate, row.mean_gap};
  auto shape = contrast.value < 0 ? leans_yes : leans_no;
  if (contrast.is_slope()) {
    shape = contrast.value < 0 ? overconfident : underconfident;
    gap.gap = kNoValue;
  } else if (!contrast.is_shift()) {
    Zone run;
    for (const Zone& zone :
         std::span(residuals.zones).first(contrast.end).subspan(contrast.first)) {
      if (zone.rows == 0) continue;
      run = {run.rows == 0 ? zone.first : run.first,
             zone.last,
             run.rows + zone.rows,
             run.weight + zone.weight,
             run.events + zone.events,
             run.probability + zone.probability};
    }
    if (run.rows < gap.count) {
      shape = local;
      gap = {{run.first, run.last},
             run.rows,
             run.probability / run.weight,
             run.events / run.weight,
             contrast.value / run.weight};
    }
  }
  return {
      gap,         shape, row.slope, {row.slope_low, row.slope_high}, row.calibration_p_adjusted,
      recalibrated};
}

/// Mann and Whitney's test, with the variance that the clusters' design effect gives it.
bool is_inverted(const engine::Support& support, double count, const SliceRow& row, double alpha) {
  if (!(row.auc < 0.5)) return false;
  const double events = count * row.base_rate;
  const double variance =
      design_effect(support, count) * (count + 1) / (12 * events * (count - events));
  return Estimate{.value = row.auc - 0.5, .implied = variance}.p_value() <= alpha;
}

std::optional<CertainAndWrong> certain_and_wrong(const engine::Profile& profile,
                                                 const SliceRow& row) {
  const std::uint64_t wrong = row.certain_and_wrong - profile.ledger().rounded_and_wrong;
  if (wrong == 0) return std::nullopt;
  const std::uint64_t unsure =
      profile.rows(profile.segments_below(1), profile.segments_below(kTicksInOne)).all();
  return CertainAndWrong{{}, wrong, row.resolved - unsure - profile.ledger().rounded_to_certain};
}

void name_verdict(const Verdict& verdict, SliceRow& row) {
  if (!std::isnan(row.calibration_p)) row.verdict = verdicts::kNoGapShown;
  if (verdict.gap) {
    row.verdict = verdict.open_rows_explain ? verdicts::kUnfinished : verdicts::kMiscalibrated;
    row.faults = verdict.gap->phrase();
  }
  if (!verdict.certain_and_wrong) return;
  row.is_only_certain_and_wrong = row.verdict != verdicts::kMiscalibrated;
  row.faults = (row.is_only_certain_and_wrong ? "" : row.faults + ", and ") +
               verdict.certain_and_wrong->phrase();
  row.verdict = verdicts::kMiscalibrated;
}

}  // namespace

Verdict judge(const engine::ResampledSlice& slice, const Residuals& residuals, const Plan& plan,
              std::size_t slices, SliceRow& row) {
  Verdict verdict;
  const engine::Profile& profile = *slice.bins.profile;
  if (!profile.has_weight()) return verdict;
  const engine::Support& support = slice.support;
  const Level level(1 - plan.confidence);
  add_fit(support, residuals, profile.weight(), level, row);
  verdict.certain_and_wrong = certain_and_wrong(profile, row);
  if (support.clusters >= kLeastClusters) {
    const CalibrationTest test = test_calibration(residuals, support.clusters);
    const double times = multiplicity(slice.index, slices);
    row.calibration_p = test.p_value;
    row.calibration_p_adjusted = std::min(1.0, times * test.p_value);
    add_gap_interval(support, residuals, profile.weight(), test.shift, plan, times, row);
    verdict.residual_variance =
        profile.weighted() ? support.row_residual_squares : test.shift.error() * test.shift.error();
    if (is_inverted(support, profile.weight(), row, level.alpha() / times))
      verdict.inverted = {{}, row.auc};
    if (row.calibration_p_adjusted <= level.alpha()) {
      verdict.gap = miscalibration_of(test.strongest, residuals, row, plan.recalibrate);
      verdict.open_rows_explain =
          plan.deadline.empty() && open_rows_could_explain(test, residuals, profile, level);
    }
    verdict.awaits_open_rows =
        verdict.gap ? verdict.open_rows_explain
                    : plan.deadline.empty() && open_rows_matter(test, profile, level);
  }
  name_verdict(verdict, row);
  return verdict;
}

}  // namespace calsweep::analyses
