#include "bootstrap/replicates.hpp"

#include <cmath>

namespace calsweep {
namespace {

std::uint32_t tail_of(const Plan& plan) {
  return tail_size((1 - plan.confidence) / 2, static_cast<std::uint32_t>(plan.replicates));
}

const double* count_series(const SweptTile& tile, std::size_t panel) {
  return tile.panel_series + (panel * kPanelSeries + kCountSeries) * kTile;
}

void add_moments(std::vector<Moments>& sums, const Moments* more) {
  for (Moments& sum : sums) {
    sum = {sum.count + more->count, sum.sum + more->sum, sum.squares + more->squares};
    ++more;
  }
}

RuleReplicates start_rule(const SweepPlan& plan, const SweptRule& rule, std::uint32_t tail) {
  double error = 0;
  double level = 0;
  double lowest = 0;
  double highest = 0;
  for (std::uint32_t bin = 0; bin < rule.bins.size; ++bin) {
    const double residual = plan.spans[plan.bin_spans[rule.bins.first + bin]].residual;
    error += std::fabs(residual);
    level += residual;
    lowest = std::min(lowest, level);
    highest = std::max(highest, level);
  }
  RuleReplicates replicates;
  replicates.observed[kDeviationSeries] = rule.cumulative ? std::max(-lowest, highest) : error;
  replicates.observed[kErrorSeries] = rule.cumulative ? highest - lowest : error;
  replicates.deviations = Tail(tail);
  return replicates;
}

void fold_rule(RuleReplicates& rule, const double* series, const double* counts) {
  // Local copies stay in registers.
  Moments error = rule.error;
  double deviation_sum = rule.deviation_sum;
  int reached[kRuleSeries] = {};
  for (std::size_t lane = 0; lane < kTile; ++lane) {
    if (counts[lane] == 0) continue;
    const double deviation = series[kDeviationSeries * kTile + lane];
    const double second = series[kErrorSeries * kTile + lane];
    reached[kDeviationSeries] += deviation >= rule.observed[kDeviationSeries] ? 1 : 0;
    reached[kErrorSeries] += second >= rule.observed[kErrorSeries] ? 1 : 0;
    deviation_sum += deviation;
    add_value(error, second - rule.observed[kErrorSeries]);
  }
  for (std::size_t lane = 0; lane < kTile; ++lane) {
    if (counts[lane] > 0) rule.deviations.add(series[kDeviationSeries * kTile + lane]);
  }
  rule.error = error;
  rule.deviation_sum = deviation_sum;
  for (std::size_t at = 0; at < kRuleSeries; ++at) rule.reached[at] += reached[at];
}

BinSums probed(const SweptTile& tile, std::size_t span, std::size_t lane) {
  const double* series = tile.probe_series + span * kProbeSeries * kTile + lane;
  return {series[kProbeCount * kTile], series[kProbeEvents * kTile],
          series[kProbeMillionths * kTile] * kMillionth};
}

void fold_replicate(SliceWork& slice, const SweptTile& tile, std::size_t lane, bool keep) {
  Replicates& kept = slice.replicates;
  const bool used = count_series(tile, 0)[lane] > 0;
  const double brier = tile.panel_series[kBrierSeries * kTile + lane] - kept.sample.brier;
  const double loss = tile.panel_series[kLogLossSeries * kTile + lane] - kept.sample.log_loss;
  if (used) {
    kept.brier.add(brier);
    kept.log_loss.add(loss);
  }
  if (keep) kept.kept.insert(kept.kept.end(), {used ? brier : kNoValue, used ? loss : kNoValue});
  for (std::size_t span = 0; span < kept.primary_rates.size(); ++span) {
    const BinSums sums = probed(tile, span, lane);
    if (sums.count > 0) kept.primary_rates[span].add(sums.events / sums.count);
    if (keep) kept.kept.push_back(sums.count > 0 ? sums.events / sums.count : kNoValue);
  }
  if (tile.index >= kPilotTiles) return;
  for (const Bin& bin : slice.bins.common().bins) {
    kept.evidence.push_back(bin.empty() ? BinSums{} : probed(tile, bin.span, lane));
  }
}

}  // namespace

std::uint64_t replicate_bytes(const Plan& plan, std::size_t rules, std::size_t primary_bins) {
  const auto replicates = static_cast<std::uint64_t>(plan.replicates);
  // A vector may hold twice its size.
  return 2 * ((rules + 4 + 2 * primary_bins) * Tail::kSlack * tail_of(plan) * sizeof(double) +
              primary_bins * std::min<std::uint64_t>(replicates, kEvidenceReplicates) *
                  sizeof(BinSums) +
              (plan.keep_replicates ? replicates * (primary_bins + 2) * sizeof(double) : 0));
}

void start_replicates(SliceWork& slice, const Plan& plan) {
  Replicates& kept = slice.replicates;
  const SweepPlan& sweep = slice.layout.plan;
  const std::uint32_t tail = tail_of(plan);
  kept.sample = centre_on_sample(slice.layout);
  kept.spans.resize(sweep.spans.size());
  for (const SweptRule& rule : sweep.rules) kept.rules.push_back(start_rule(sweep, rule, tail));
  kept.brier = kept.log_loss = Spread(tail);
  for (const Bin& bin : slice.bins.binnings[0].bins) {
    if (!bin.empty()) kept.primary_rates.emplace_back(tail);
  }
}

void fold_pilot(SliceWork& slice, const SweptTile& tile) {
  if (slice.replicates.piloted) return;
  add_moments(slice.replicates.spans, tile.moments);
  for (std::size_t panel = 0; panel < slice.layout.plan.panels.size(); ++panel) {
    const double* counts = count_series(tile, panel);
    slice.replicates.pilot_used[panel] +=
        static_cast<double>(std::count_if(counts, counts + kTile, [](double n) { return n > 0; }));
  }
}

void finish_pilot(SliceWork& slice) {
  Replicates& kept = slice.replicates;
  if (std::exchange(kept.piloted, true)) return;
  for (std::size_t span = 0; span < kept.spans.size(); ++span) {
    const Sums sums = slice.bins.sums(span);
    const double share = ratio(sums.count(), slice.bins.profile->whole().count());
    const double p = mean_of_ticks(sums.ticks(), sums.count());
    const double implied = share * share * p * (1 - p) / slice.support.spans[span].design_count;
    Moments moments = std::exchange(kept.spans[span], {});
    moments.count = kept.pilot_used[slice.layout.plan.spans[span].panel];
    const double seen = moments.count > 0 ? variance_of(moments, 0) : 0;
    kept.noise.push_back(std::sqrt(std::max(0.0, implied - seen)));
  }
}

void fold_tile(SliceWork& slice, const SweptTile& tile, const Plan& plan) {
  Replicates& kept = slice.replicates;
  if (tile.index < kept.next_tile) return;
  kept.next_tile = tile.index + 1;
  add_moments(kept.spans, tile.moments);
  for (std::size_t rule = 0; rule < kept.rules.size(); ++rule) {
    fold_rule(kept.rules[rule], tile.rule_series + rule * kRuleSeries * kTile,
              count_series(tile, slice.layout.plan.rules[rule].panel));
  }
  const auto lanes =
      std::min<std::size_t>(kTile, plan.replicates - std::int64_t{tile.index} * kTile);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    fold_replicate(slice, tile, lane, plan.keep_replicates);
  }
}

}  // namespace calsweep
