// The row of the table of slices: the ledger, the scores, and the statistics that need no bins.
#include <algorithm>
#include <cmath>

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
  row.brier = mean_of_squared_ticks(
      engine::squared_error(whole.no, false) + engine::squared_error(whole.yes, true),
      whole.mass());
  row.log_score = mean_of_fixed_point(whole.no.log_loss + whole.yes.log_loss, whole.mass());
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

void add_spiegelhalter(const engine::ResampledSlice& slice, SliceRow& row) {
  const kernels::Segment& whole = slice.bins.profile->whole();
  // (y - p)(1 - 2p) = y - p - 2yp + 2p^2
  const Int128 sum = (whole.residual() - 2 * static_cast<Int128>(whole.yes.ticks)) * kTicksInOne +
                     2 * static_cast<Int128>(whole.no.squares + whole.yes.squares);
  const Estimate estimate = {
      .value = static_cast<double>(sum) / 1e18 * slice.bins.profile->weight(1),
      .seen = slice.support.z_term_squares,
      .implied = implied_variance(slice)};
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

void add_score_intervals(const engine::ResampledSlice& slice, std::span<const GridPoint> points,
                         const Level& level, SliceRow& row) {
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
  const auto interval_of = [&](kernels::ScoreSeries series, double score, double implied) {
    const engine::Series deviations = slice.replicates.score(series);
    return Estimate::of_clusters(score, deviations.variance(), clusters, implied)
        .skewed_interval(-deviations.low(level.alpha() / 2), deviations.high(level.alpha() / 2),
                         level);
  };
  const Interval brier = interval_of(kernels::kBrierSeries, row.brier, brier_variance);
  const Interval loss = interval_of(kernels::kLogLossSeries, row.log_score, log_variance);
  row.brier_low = std::max(0.0, brier.low);
  row.brier_high = std::min(1.0, brier.high);
  row.log_score_low = std::max(0.0, loss.low);
  row.log_score_high = loss.high;
}

}  // namespace

SliceRow describe_slice(const engine::ResampledSlice& slice, const Plan& plan) {
  const engine::Profile& profile = *slice.bins.profile;
  SliceRow row;
  add_ledger(slice, row);
  if (!profile.has_weight()) return row;
  const std::vector<GridPoint> points = grid_points(profile);
  add_scores(profile, row);
  if (row.replicates_used > 1 && slice.support.clusters >= kLeastClusters) {
    add_score_intervals(slice, points, Level(1 - plan.confidence), row);
  }
  add_corp(profile, row);
  row.smooth_ece = smooth_ece(points);
  add_cumulative(slice, row);
  add_spiegelhalter(slice, row);
  return row;
}

}  // namespace calsweep::analyses
