// The row of the table of slices: the ledger, the scores, and the statistics that need no bins.
#include <algorithm>
#include <cmath>

#include "analyses/mean_scores.hpp"
#include "analyses/reliability/figures.hpp"
#include "analyses/reliability/smooth_ece.hpp"
#include "core/portable_math.hpp"
#include "engine/binning/isotonic.hpp"

namespace calsweep::analyses {
namespace {

std::int64_t signed_count(std::uint64_t count) { return static_cast<std::int64_t>(count); }

void add_ledger(const engine::ResampledSlice& slice, SliceRow& row) {
  const engine::Profile& profile = *slice.bins.profile;
  const engine::Ledger& ledger = profile.ledger();
  row.rows = signed_count(ledger.forecasts + ledger.missing + ledger.invalid);
  row.resolved = signed_count(profile.rows().all());
  row.unresolved = signed_count(profile.unresolved_rows());
  row.not_due = signed_count(ledger.not_due);
  row.late = signed_count(ledger.late);
  row.overdue = signed_count(ledger.overdue);
  row.missing = signed_count(ledger.missing);
  row.invalid = signed_count(ledger.invalid);
  row.coverage = ratio(row.resolved, row.rows);
  row.clusters = signed_count(slice.support.clusters);
  row.events = signed_count(profile.rows().yes);
  row.distinct_probabilities = profile.whole().distinct;
  row.certain_and_wrong =
      signed_count(profile.rows(0, profile.segments_below(1)).yes +
                   profile.rows(profile.segments_below(kTicksInOne), profile.size()).no);
  row.replicates_used = static_cast<std::int64_t>(slice.replicates.used());
}

void add_scores(const engine::Profile& profile, SliceRow& row) {
  const kernels::Segment& whole = profile.whole();
  const engine::Means means = profile.means(0, profile.size());
  row.base_rate = means.rate;
  row.mean_probability = means.probability;
  row.mean_gap = means.gap;
  const auto [brier, log_score] = mean_scores(profile);
  row.brier = brier;
  row.log_score = log_score;
  row.uncertainty = row.base_rate * (1 - row.base_rate);
  if (row.uncertainty == 0) return;
  row.brier_skill = 1 - row.brier / row.uncertainty;
  row.auc = static_cast<double>(whole.concordant) /
            static_cast<double>(UInt128{2 * whole.no.mass} * whole.yes.mass);
}

/// The CORP decomposition of Dimitriadis, Gneiting and Jordan (2021).
void add_corp(const engine::Profile& profile, SliceRow& row) {
  std::vector<std::uint32_t> ends = engine::isotonic_starts(profile.segments());
  ends.push_back(profile.size());
  double fitted = 0;
  std::uint32_t from = 0;
  for (const std::uint32_t to : ends) {
    const engine::Sums block = profile.sums(std::exchange(from, to), to);
    const double rate = ratio(block.yes.mass, block.mass());
    fitted += ratio(block.mass(), profile.whole().mass()) * (rate * (1 - rate));
  }
  row.mcb = std::max(0.0, row.brier - fitted);
  row.dsc = std::max(0.0, row.uncertainty - fitted);
}

/// The variance that calibration implies for Spiegelhalter's sum, which is also the Brier sum's.
double implied_variance(const engine::ResampledSlice& slice) {
  const double apart = slice.bins.profile->spread();
  if (!slice.support.clustered) return apart;
  return apart + slice.support.cluster_correlation * (slice.support.z_root_squares - apart);
}

/// A score's swing is how far an event, rather than none, moves it.
double brier_swing(double p) { return 1 - 2 * p; }
double log_swing(double p) { return -SlopeFeature::held_logit(p); }

/// For the sum of the residuals times a swing.
Shock shock_in_score(const Variances& variances, double (*swing)(double), double variance) {
  Features weights = {};
  for (std::uint32_t at = 0; at < kZones; ++at) {
    const Zone& zone = variances.residuals.zones[at];
    if (zone.weight > 0) weights[at] = swing(zone.probability / zone.weight);
  }
  return variances.shock_along(weights, variance);
}

void add_spiegelhalter(const engine::ResampledSlice& slice, const Variances& variances,
                       SliceRow& row) {
  const kernels::Segment& whole = slice.bins.profile->whole();
  // (y - p)(1 - 2p) = y - p - 2yp + 2p^2
  const Int128 sum = (whole.residual() - 2 * static_cast<Int128>(whole.yes.ticks)) * kTicksInOne +
                     2 * static_cast<Int128>(whole.no.squares + whole.yes.squares);
  Estimate estimate = {.value = static_cast<double>(sum) / 1e18 * slice.bins.profile->weight(1),
                       .seen = slice.support.z_term_squares,
                       .implied = implied_variance(slice)};
  estimate.shock = shock_in_score(variances, brier_swing, estimate.variance_if_independent());
  const bool too_few = slice.support.clustered && slice.support.clusters < kLeastClusters;
  if (estimate.error() > 0 && !too_few) row.spiegelhalter_z = estimate.score();
}

/// The cumulative differences of Arrieta-Ibarra and others (2022).
void add_cumulative(const engine::ResampledSlice& slice, SliceRow& row) {
  const kernels::Segment& whole = slice.bins.profile->whole();
  const double variance = slice.bins.profile->variance();
  if (variance == 0) return;
  const double unit = 1e9 * std::sqrt(variance) / slice.bins.profile->weight(1);
  row.ks = static_cast<double>(std::max(-whole.lowest, whole.highest)) / unit;
  row.kuiper = static_cast<double>(whole.highest - whole.lowest) / unit;
  if (slice.support.clusters < kLeastClusters) return;
  if (!slice.support.clustered) {
    // With less than one surprise expected, the sum is nothing like Brownian motion.
    if (variance < 1) return;
    row.ks_p = ks_p_value(row.ks);
    row.kuiper_p = kuiper_p_value(row.kuiper);
  } else if (row.replicates_used > 0) {
    const std::size_t cumulative = slice.bins.binnings.size() - 1;
    row.ks_p = slice.replicates.rule(cumulative, kernels::kDeviationSeries).p_value();
    row.kuiper_p = slice.replicates.rule(cumulative, kernels::kErrorSeries).p_value();
  }
}

/// Under shocks, the running sum is no more striking than one sum of its size.
void allow_for_shocks(const engine::Profile& profile, const Variances& variances, SliceRow& row) {
  if (!variances.times.worst.is_found()) return;
  const double variance = variances.of_shift().variance_if_independent() + variances.excess();
  const auto allow = [&](double statistic, double& p_value) {
    const Estimate sum = {statistic * std::sqrt(profile.variance()), variance,
                          variances.times.worst.freedom};
    if (!std::isnan(p_value)) p_value = std::max(p_value, sum.p_value());
  };
  allow(row.ks, row.ks_p);
  allow(row.kuiper, row.kuiper_p);
}

void add_score_intervals(const engine::ResampledSlice& slice, const Variances& variances,
                         std::span<const GridPoint> points, const Level& level, SliceRow& row) {
  const double count = slice.bins.profile->weight();
  const double brier_variance = implied_variance(slice) / count / count;
  // The log score's is in the ratio that the two would have with independent rows.
  double of_brier = 0;
  double of_log = 0;
  for (const GridPoint& point : points) {
    const double p = std::clamp(point.probability, 1e-9, 1 - 1e-9);
    const double logit = portable_log(p / (1 - p));
    of_brier += point.share * p * (1 - p) * (1 - 2 * p) * (1 - 2 * p);
    of_log += point.share * p * (1 - p) * logit * logit;
  }
  const double log_variance = of_brier > 0 ? brier_variance * of_log / of_brier : 0;
  const double clusters = even_clusters(count, slice.support.size_squares);
  const auto interval_of = [&](kernels::ScoreSeries series, double (*swing)(double), double score,
                               double implied) {
    const engine::Series deviations = slice.replicates.score(series);
    Estimate estimate = Estimate::of_clusters(score, deviations.variance(), clusters, implied);
    estimate.shock =
        shock_in_score(variances, swing, estimate.variance_if_independent() * count * count);
    return estimate.skewed_interval(-deviations.low(level.alpha() / 2),
                                    deviations.high(level.alpha() / 2), level);
  };
  const Interval brier = interval_of(kernels::kBrierSeries, brier_swing, row.brier, brier_variance);
  const Interval loss =
      interval_of(kernels::kLogLossSeries, log_swing, row.log_score, log_variance);
  row.brier_low = std::max(0.0, brier.low);
  row.brier_high = std::min(1.0, brier.high);
  row.log_score_low = std::max(0.0, loss.low);
  row.log_score_high = loss.high;
}

}  // namespace

void describe_slice(const engine::ResampledSlice& slice, const Variances& variances,
                    const Plan& plan, SliceRow& row) {
  const engine::Profile& profile = *slice.bins.profile;
  add_ledger(slice, row);
  if (!profile.has_weight()) return;
  const std::vector<GridPoint> points = grid_points(profile);
  add_scores(profile, row);
  if (row.replicates_used > 1 && slice.support.clusters >= kLeastClusters) {
    add_score_intervals(slice, variances, points, Level(1 - plan.confidence), row);
  }
  add_corp(profile, row);
  row.smooth_ece = smooth_ece(points);
  add_cumulative(slice, row);
  allow_for_shocks(profile, variances, row);
  add_spiegelhalter(slice, variances, row);
}

}  // namespace calsweep::analyses
