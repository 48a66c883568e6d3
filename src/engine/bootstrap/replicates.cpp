#include "engine/bootstrap/replicates.hpp"

#include <cmath>

namespace calsweep::engine {
namespace {

std::uint32_t tail_of(const Plan& plan) {
  return tail_size((1 - plan.confidence) / 2, static_cast<std::uint32_t>(plan.replicates));
}

const double* count_series(const SweptTile& tile, std::size_t panel) {
  return tile.panel_series +
         (panel * kernels::kPanelSeries + kernels::kCountSeries) * kernels::kTile;
}

void add_moments(std::vector<kernels::Moments>& sums, const kernels::Moments* more) {
  for (kernels::Moments& sum : sums) {
    sum = {sum.count + more->count, sum.sum + more->sum, sum.squares + more->squares};
    ++more;
  }
}

RuleReplicates start_rule(const kernels::SweepPlan& plan, const kernels::SweptRule& rule,
                          std::uint32_t tail) {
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
  replicates.observed[kernels::kDeviationSeries] =
      rule.cumulative ? std::max(-lowest, highest) : error;
  replicates.observed[kernels::kErrorSeries] = rule.cumulative ? highest - lowest : error;
  replicates.deviations = Tail(tail);
  return replicates;
}

/// 0 for each replicate of the panel that has rows, and NaN for the others.
TileValues blanks_of(const SweptTile& tile, std::size_t panel) {
  const double* counts = count_series(tile, panel);
  return tile_values([&](std::size_t lane) { return counts[lane] > 0 ? 0 : kNoValue; });
}

void fold_rule(RuleReplicates& rule, bool cumulative, const double* series,
               const TileValues& blanks) {
  const auto excess = [&](kernels::RuleSeries figure) {
    const double* values = series + std::size_t{figure} * kernels::kTile;
    const double observed = rule.observed[figure];
    return tile_values([&](std::size_t lane) { return values[lane] + blanks[lane] - observed; });
  };
  const auto count_reached = [&](kernels::RuleSeries figure) {
    rule.reached[figure] += static_cast<double>(
        std::ranges::count_if(excess(figure), [](double value) { return value >= 0; }));
  };
  count_reached(kernels::kDeviationSeries);
  add_values(rule.error, excess(kernels::kErrorSeries));
  if (cumulative) return count_reached(kernels::kErrorSeries);
  const TileValues deviations = tile_values([&](std::size_t lane) {
    return series[kernels::kDeviationSeries * kernels::kTile + lane] + blanks[lane];
  });
  add_values(rule.deviation, deviations);
  rule.deviations.add(deviations);
}

BinSums probed(const SliceWork& slice, const SweptTile& tile, std::size_t span, std::size_t lane) {
  const double* series = tile.probe_series + span * kernels::kProbeSeries * kernels::kTile + lane;
  const double count = series[kernels::kProbeCount * kernels::kTile];
  const double events = series[kernels::kProbeEvents * kernels::kTile];
  const double residual =
      slice.layout.plan.spans[span].residual + series[kernels::kProbeDeviation * kernels::kTile];
  return {count, events, count > 0 ? events - residual * count_series(tile, 0)[lane] : 0};
}

void fold_primary(SliceWork& slice, const SweptTile& tile, std::size_t lanes, bool keep) {
  Replicates& kept = slice.replicates;
  const std::size_t figures = 2 + kept.primary_rates.size();
  const std::size_t first_kept = kept.kept.size();
  if (keep) kept.kept.resize(first_kept + lanes * figures);
  const auto add = [&](std::size_t figure, Spread& spread, const TileValues& values) {
    spread.add(values);
    for (std::size_t lane = 0; keep && lane < lanes; ++lane) {
      kept.kept[first_kept + lane * figures + figure] = values[lane];
    }
  };
  const TileValues blanks = blanks_of(tile, 0);
  const auto deviations = [&](kernels::PanelSeries figure, double sample) {
    const double* scores = tile.panel_series + std::size_t{figure} * kernels::kTile;
    return tile_values([&](std::size_t lane) {
      return (scores[lane] - sample) / slice.layout.loss_scale + blanks[lane];
    });
  };
  add(0, kept.brier, deviations(kernels::kBrierSeries, kept.sample.brier));
  add(1, kept.log_loss, deviations(kernels::kLogLossSeries, kept.sample.log_loss));
  for (std::size_t span = 0; span < kept.primary_rates.size(); ++span) {
    const double* sums = tile.probe_series + span * kernels::kProbeSeries * kernels::kTile;
    add(2 + span, kept.primary_rates[span], tile_values([&](std::size_t lane) {
          return sums[kernels::kProbeEvents * kernels::kTile + lane] /
                 sums[kernels::kProbeCount * kernels::kTile + lane];
        }));
  }
  for (std::size_t lane = 0; lane < lanes && tile.index < kPilotTiles; ++lane) {
    for (const Bin& bin : slice.bins.common().bins) {
      kept.evidence.push_back(bin.empty() ? BinSums{} : probed(slice, tile, bin.span, lane));
    }
  }
}

}  // namespace

std::uint64_t replicate_bytes(const Plan& plan, std::size_t rules, std::size_t primary_bins) {
  const auto replicates = static_cast<std::uint64_t>(plan.replicates);
  // A vector may hold twice its size.
  return 2 * ((rules + 4 + 2 * primary_bins) * (Tail::kSlack * tail_of(plan) + kernels::kTile) *
                  sizeof(double) +
              primary_bins * std::min<std::uint64_t>(replicates, kEvidenceReplicates) *
                  sizeof(BinSums) +
              (plan.keep_replicates ? replicates * (primary_bins + 2) * sizeof(double) : 0));
}

void start_replicates(SliceWork& slice, const Plan& plan) {
  Replicates& kept = slice.replicates;
  const kernels::SweepPlan& sweep = slice.layout.plan;
  const std::uint32_t tail = tail_of(plan);
  kept.sample = centre_on_sample(slice.layout);
  kept.spans.resize(sweep.spans.size());
  for (const kernels::SweptRule& rule : sweep.rules)
    kept.rules.push_back(start_rule(sweep, rule, tail));
  kept.evidence.reserve(std::min<std::size_t>(plan.replicates, kEvidenceReplicates) *
                        slice.bins.common().bins.size());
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
    slice.replicates.pilot_used[panel] += static_cast<double>(
        std::count_if(counts, counts + kernels::kTile, [](double n) { return n > 0; }));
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
    kernels::Moments moments = std::exchange(kept.spans[span], {});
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
  const kernels::SweepPlan& sweep = slice.layout.plan;
  for (std::size_t panel = 0; panel < sweep.panels.size(); ++panel) {
    const TileValues blanks = blanks_of(tile, panel);
    const kernels::IndexRange rules = sweep.panels[panel].rules;
    for (std::size_t rule = rules.first; rule < rules.first + rules.size; ++rule) {
      fold_rule(kept.rules[rule], sweep.rules[rule].cumulative,
                tile.rule_series + rule * kernels::kRuleSeries * kernels::kTile, blanks);
    }
  }
  const auto lanes = std::min<std::size_t>(
      kernels::kTile, plan.replicates - std::int64_t{tile.index} * kernels::kTile);
  fold_primary(slice, tile, lanes, plan.keep_replicates);
}

}  // namespace calsweep::engine
