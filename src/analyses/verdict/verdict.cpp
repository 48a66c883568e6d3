#include "analyses/verdict/verdict.hpp"

#include <algorithm>
#include <cmath>

#include "analyses/multiplicity.hpp"
#include "analyses/verdict/error_bound.hpp"
#include "analyses/verdict/gap_shape.hpp"
#include "analyses/verdict/open_rows.hpp"

namespace calsweep::analyses {
namespace {

double design_effect(const engine::Support& support, double weight) {
  return 1 + support.cluster_correlation * (support.size_squares / weight - 1);
}

/// The jackknife's intervals have fewer degrees of freedom where a few clusters can move the
/// estimate most, and where one outcome is seldom seen.
void add_fit(const engine::Support& support, const Variances& variances, double weight,
             const Level& level, SliceRow& row) {
  const Residuals& sums = variances.residuals;
  if (!sums.fit) return;
  const Fit& fit = *sums.fit;
  row.slope = fit.slope;
  row.intercept = fit.intercept;
  if (support.clusters < kLeastClusters || sums.sum_of(kIndispensable) > 0) return;
  const double rarer = weight * std::min(row.base_rate, 1 - row.base_rate);
  const double by_events = rarer / design_effect(support, weight) - 2;
  const auto set_ends = [&](double estimate, double error, const Features& along,
                            ClusterProduct change, ClusterProduct reach,
                            ClusterProduct reach_square, double& low, double& high) {
    const double by_reach = sums.sum_of(reach) * sums.sum_of(reach) / sums.sum_of(reach_square);
    // The jackknife stands for the seen variance of the contrast that moves as the estimate does.
    const Estimate contrast = variances.of(along);
    Shock shock = contrast.shock;
    if (contrast.seen > 0) {
      shock.ratio = 1 + (shock.ratio - 1) * contrast.variance_if_independent() / contrast.seen;
    }
    const double half = Estimate{estimate, error * error * sums.sum_of(change),
                                 std::max(2.0, std::fmin(by_events, by_reach)), 0, shock}
                            .reach(level);
    // Mirrored YES and NO rows fix the intercept at 0.
    if (!(half > 1e-6 * error)) return;
    low = estimate - half;
    high = estimate + half;
  };
  set_ends(fit.slope, fit.slope_error, kSlopeAlone, kSlopeChange, kSlopeReach, kSlopeReachSquare,
           row.slope_low, row.slope_high);
  Features at_even_odds = run_of_zones(0, kZones);
  if (sums.feature.deviation > 0)
    at_even_odds[kZones] = -sums.feature.mean / sums.feature.deviation;
  set_ends(fit.intercept, fit.intercept_error, at_even_odds, kInterceptChange, kInterceptReach,
           kInterceptReachSquare, row.intercept_low, row.intercept_high);
}

/// The wider of the interval that the clusters show and the one that calibration implies.
void add_gap_interval(const engine::Support& support, const Residuals& residuals, double count,
                      const Contrast& shift, const Plan& plan, double times, SliceRow& row) {
  const Level level(1 - plan.confidence);
  const double clusters = even_clusters(count, support.size_squares);
  const double squares = residuals.variance * residuals.sum_of(kGapSquare);
  double half = Estimate::of_clusters(shift.value, squares, clusters, shift.implied, shift.shock)
                    .reach(level) /
                count;
  // Forecasts that were all certain and right show no variance, and imply none.
  if (half == 0) half = level.wilson(0, clusters).high;
  row.mean_gap_low = std::max(row.mean_gap - half, -row.mean_probability);
  row.mean_gap_high = std::min(row.mean_gap + half, 1 - row.mean_probability);
  const Level needed(level.alpha() * shift.weight / times);
  const double critical = needed.t(shift.least_freedom());
  const double error = shift.error() > 0 ? shift.error() / count : half / level.z();
  row.detectable_gap = std::min(1.0, (critical + kFourInFive) * error);
  const double growth = (needed.z() + kFourInFive) * error / plan.detect;
  row.clusters_needed = std::max<double>(
      kLeastClusters, std::ceil(static_cast<double>(support.clusters) * growth * growth));
}

void add_error_size(const Variances& variances, const engine::Profile& profile, const Plan& plan,
                    SliceRow& row) {
  const ErrorSize size = error_size(variances, plan.confidence);
  row.error = size.seen / profile.weight();
  row.least_error = size.least / profile.weight();
  double variance = 0;
  for (const Zone& zone : variances.residuals.zones) variance += zone.share;
  row.tolerated_error = plan.tolerance * 4 * variance / profile.weight();
  // Forecasts that were all certain and right show no variance, and imply none.
  if (size.most == 0) {
    row.error_bound = std::max(row.mean_gap_high, -row.mean_gap_low);
    return;
  }
  // As in Wilson's interval, more of a rare outcome would have varied more.
  const double rows_in_event = kernels::square(variances.of_shift().error()) /
                               std::max(variance, row.brier * profile.weight());
  const double skew = kernels::square(Level(2 * (1 - plan.confidence)).z()) / 2 *
                      std::abs(1 - 2 * row.base_rate) * rows_in_event;
  row.error_bound = std::min(1.0, (size.most + skew) / profile.weight());
}

/// Mann and Whitney's test, with the variance that the clusters' design effect gives it.
bool is_inverted(const engine::Support& support, double count, Shock shock, const SliceRow& row,
                 double alpha) {
  if (!(row.auc < 0.5)) return false;
  const double events = count * row.base_rate;
  const double variance =
      design_effect(support, count) * (count + 1) / (12 * events * (count - events));
  return Estimate{.value = row.auc - 0.5, .implied = variance, .shock = shock}.p_value() <= alpha;
}

/// Whether a skill worth having is ruled out. The base rate is known only in hindsight, which
/// flatters it by the variance of that rate.
bool has_no_skill(const Variances& variances, double count, const SliceRow& row,
                  const Level& level) {
  constexpr double kLeastSkill = 1e-3;
  if (!(row.brier_skill <= kLeastSkill)) return false;
  const Residuals& residuals = variances.residuals;
  const Estimate shift = variances.of_shift(), slope = variances.of_slope();
  double of_rows = 0;
  for (const Zone& zone : residuals.zones) of_rows += zone.variance;
  const auto effect = [](const Estimate& own, double independent) {
    return independent > 0 ? own.variance_if_independent() / independent : 1;
  };
  const Estimate excess = {
      row.brier - row.uncertainty - kernels::square(shift.error() / count),
      residuals.skill_variance / (count * count) *
          std::max({1.0, effect(shift, of_rows), effect(slope, residuals.slope_variance)}),
      shift.freedom, 0, variances.times.worst};
  return row.distinct_probabilities == 1 ||
         excess.interval(level).low >= -kLeastSkill * row.uncertainty;
}

std::optional<CertainAndWrong> certain_and_wrong(const engine::Profile& profile,
                                                 const SliceRow& row) {
  const std::uint64_t wrong = row.certain_and_wrong - profile.ledger().rounded_and_wrong;
  if (wrong == 0) return std::nullopt;
  const std::uint64_t unsure =
      profile.rows(profile.segments_below(1), profile.segments_below(kTicksInOne)).all();
  return CertainAndWrong{{}, wrong, row.resolved - unsure - profile.ledger().rounded_to_certain};
}

std::optional<DependentClusters> dependent_clusters(const Variances& variances, bool has_gap,
                                                    const Level& level) {
  constexpr double kMostOverlap = 2.0 / 3;
  const bool hides_shocks = has_gap && variances.times.overlap > kMostOverlap;
  if (!hides_shocks && !variances.times.worst.is_found()) return std::nullopt;
  const auto widening = [&](const Estimate& with) {
    Estimate without = with;
    without.shock = {};
    return without.reach(level) > 0 ? with.reach(level) / without.reach(level) : 1;
  };
  return DependentClusters{
      {}, hides_shocks, widening(variances.of_shift()), widening(variances.of_slope())};
}

void name_verdict(const Verdict& verdict, SliceRow& row) {
  row.verdict = verdicts::kNoGapShown;
  if (verdict.gap) {
    row.verdict = verdict.open_rows_explain ? verdicts::kUnfinished : verdicts::kMiscalibrated;
    row.faults = verdict.gap->phrase();
  }
  if (!verdict.confident_errors) return;
  row.faults = row.verdict == verdicts::kMiscalibrated ? row.faults + ", and " : "";
  row.faults += ConfidentErrors::phrase();
  row.verdict = verdicts::kMiscalibrated;
}

}  // namespace

Verdict judge(const engine::ResampledSlice& slice, const Variances& variances, const Plan& plan,
              std::size_t slices, SliceRow& row) {
  Verdict verdict;
  const engine::Profile& profile = *slice.bins.profile;
  if (!profile.has_weight()) return verdict;
  const engine::Support& support = slice.support;
  const Level level(1 - plan.confidence);
  add_fit(support, variances, profile.weight(), level, row);
  verdict.certain_and_wrong = certain_and_wrong(profile, row);
  if (support.clusters < kLeastClusters) return verdict;

  const bool may_end_early = plan.deadline.empty();
  const CalibrationTest test = test_calibration(variances);
  const TailTest tails = test_tails(variances, profile, may_end_early);
  const double times = multiplicity(slice.index, slices);
  row.calibration_p = std::min(test.p_value, tails.p_value);
  row.calibration_p_adjusted = std::min(1.0, times * row.calibration_p);
  row.shared_shocks = variances.times.worst.is_found() ? 1 : 0;
  add_gap_interval(support, variances.residuals, profile.weight(), test.shift, plan, times, row);
  add_error_size(variances, profile, plan, row);

  if (times * test.p_value <= level.alpha()) {
    verdict.gap = gap_shape(test.strongest, variances, row, plan);
    verdict.open_rows_explain =
        may_end_early && open_rows_could_explain(test, variances.residuals, profile, level);
  }
  if (times * tails.p_value <= level.alpha())
    verdict.confident_errors = {{}, tails, row.calibration_p_adjusted, support.clustered};
  verdict.awaits_open_rows = verdict.gap ? verdict.open_rows_explain
                                         : may_end_early && open_rows_matter(test, profile, level);
  name_verdict(verdict, row);
  row.within_tolerance =
      row.error_bound <= row.tolerated_error && !verdict.confident_errors ? 1 : 0;

  const Level adjusted(level.alpha() / times);
  if (is_inverted(support, profile.weight(), variances.shocks.slope, row, adjusted.alpha()))
    verdict.inverted = {{}, row.auc};
  verdict.has_no_skill = has_no_skill(variances, profile.weight(), row, adjusted);
  verdict.dependent_clusters =
      dependent_clusters(variances, row.verdict == verdicts::kMiscalibrated, level);
  return verdict;
}

}  // namespace calsweep::analyses
