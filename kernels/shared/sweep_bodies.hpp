// The sweep's arithmetic. A GPU thread takes one replicate; a CPU takes many, which its compiler
// vectorises. Each replicate's operations come in the same order either way.
#pragma once

#include <cmath>

#include "kernels/shared/random.hpp"
#include "kernels/shared/sweep_plan.hpp"

namespace calsweep::kernels {

/// A plan's lists, where the device can read them.
struct SweepView {
  const Panel* panels;
  const Source* sources;
  const double* cut_residuals;
  const Span* spans;
  const SweptRule* rules;
  const std::uint32_t* bin_spans;
  const std::uint32_t* probe_spans;
};

/// The sums below one cut, in a tile of replicates.
struct alignas(64) Prefix {
  double count[kTile];
  double events[kTile];
  double deviation[kTile];  ///< The replicate's residual less the sample's.
};

/// Fills a panel's prefixes and series from a tile's totals, from the replicate `lane` on.
/// Replicates from `live_lanes` on were not asked for, and come out as having no rows.
template <int Lanes>
CALSWEEP_HOST_DEVICE void sum_prefixes(const SweepView& plan, const Panel& panel,
                                       const std::int64_t* __restrict totals, std::uint32_t lane,
                                       std::uint32_t live_lanes, Prefix* __restrict prefixes,
                                       double* __restrict series) {
  std::int64_t live[Lanes], count[Lanes] = {}, events[Lanes] = {}, millionths[Lanes] = {};
  std::int64_t brier[Lanes] = {}, log_loss[Lanes] = {};
  for (int i = 0; i < Lanes; ++i) live[i] = lane + i < live_lanes ? -1 : 0;
  // Until the count is known, `deviation` holds the sum of probabilities.
  Prefix* prefix = prefixes;
  const auto store = [&] {
    for (int i = 0; i < Lanes; ++i) {
      prefix->count[lane + std::size_t(i)] = static_cast<double>(count[i]);
      prefix->events[lane + std::size_t(i)] = static_cast<double>(events[i]);
      prefix->deviation[lane + std::size_t(i)] = static_cast<double>(millionths[i]);
    }
    ++prefix;
  };
  store();
  for (std::uint32_t at = 0; at < panel.sources.size; ++at) {
    const Source source = plan.sources[panel.sources.first + at];
    const std::int64_t* weights = totals + std::size_t{source.total} * kTile + lane;
    const std::int64_t happens = -std::int64_t{source.events};
    for (int i = 0; i < Lanes; ++i) {
      const std::int64_t weight = weights[i] & live[i];
      count[i] += weight;
      events[i] += weight & happens;
      millionths[i] += weight * source.millionths;
      brier[i] += weight * source.brier;
      log_loss[i] += weight * source.log_loss;
    }
    if (source.ends_cell) store();
  }

  double inverse[Lanes], used[Lanes];
  double* out = series + lane;
  for (int i = 0; i < Lanes; ++i) {
    const auto rows = static_cast<double>(count[i]);
    used[i] = count[i] > 0 ? 1 : 0;
    inverse[i] = used[i] / (rows + (1 - used[i]));
    out[kCountSeries * kTile + i] = rows;
    out[kBrierSeries * kTile + i] = static_cast<double>(brier[i]) * inverse[i];
    out[kLogLossSeries * kTile + i] = static_cast<double>(log_loss[i]) * inverse[i];
  }
  for (std::uint32_t cut = 0; cut < panel.cuts.size; ++cut) {
    const double sample = plan.cut_residuals[panel.cuts.first + cut];
    Prefix& sums = prefixes[cut];
    for (int i = 0; i < Lanes; ++i) {
      const std::size_t at = lane + std::size_t(i);
      const double residual = sums.events[at] - sums.deviation[at] * kMillionth;
      sums.deviation[at] = residual * inverse[i] - sample * used[i];
    }
  }
}

/// A span's moments over a tile: of its residual's deviation in the pilot, else of its rate's.
template <SweepPass Pass>
CALSWEEP_HOST_DEVICE Moments span_moments(const Span& span, const Prefix* prefixes) {
  constexpr std::size_t kStrands = 8;  // Fixed, because it sets the order of the additions.
  if (Pass == SweepPass::main && !span.reported) return {};
  const Prefix& from = prefixes[span.from];
  const Prefix& to = prefixes[span.to];
  const double rate = span.rate;
  double count[kStrands] = {}, sum[kStrands] = {}, squares[kStrands] = {};
  for (std::size_t first = 0; first < kTile; first += kStrands) {
    CALSWEEP_LANES
    for (std::size_t i = 0; i < kStrands; ++i) {
      const std::size_t at = first + i;
      double value = 0;
      if constexpr (Pass == SweepPass::pilot) {
        value = to.deviation[at] - from.deviation[at];
      } else {
        const double rows = to.count[at] - from.count[at];
        const double used = rows > 0 ? 1 : 0;
        value = (to.events[at] - from.events[at]) / (rows + (1 - used)) - rate * used;
        count[i] += used;
      }
      sum[i] += value;
      squares[i] += value * value;
    }
  }
  const auto total = [](const double(&x)[kStrands]) {
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
  };
  return {total(count), total(sum), total(squares)};
}

/// A rule's series. `noise[bin * kTile + replicate]` has variance 1.
template <int Lanes>
CALSWEEP_HOST_DEVICE void sweep_rule(const SweepView& plan, const SweptRule& rule,
                                     const Prefix* prefixes, const double* noise,
                                     std::uint32_t lane, double* __restrict series) {
  double first[Lanes] = {}, second[Lanes] = {}, level[Lanes] = {};
  for (std::uint32_t bin = 0; bin < rule.bins.size; ++bin) {
    const Span span = plan.spans[plan.bin_spans[rule.bins.first + bin]];
    const double* from = prefixes[span.from].deviation + lane;
    const double* to = prefixes[span.to].deviation + lane;
    const double* draws = noise + std::size_t{bin} * kTile + lane;
    if (rule.cumulative) {  // NOLINT(bugprone-branch-clone): it cannot see inside OpenMP loops.
      CALSWEEP_LANES
      for (int i = 0; i < Lanes; ++i) {
        level[i] += (to[i] - from[i]) + span.noise * draws[i];
        first[i] = level[i] < first[i] ? level[i] : first[i];
        second[i] = level[i] > second[i] ? level[i] : second[i];
      }
    } else {
      CALSWEEP_LANES
      for (int i = 0; i < Lanes; ++i) {
        const double deviation = to[i] - from[i];
        first[i] += fabs(deviation + span.noise * draws[i]);
        second[i] += fabs(deviation + span.residual);
      }
    }
  }
  double* out = series + lane;
  for (int i = 0; i < Lanes; ++i) {
    const double largest = -first[i] > second[i] ? -first[i] : second[i];
    out[kDeviationSeries * kTile + i] = rule.cumulative ? largest : first[i];
    out[kErrorSeries * kTile + i] = rule.cumulative ? second[i] - first[i] : second[i];
  }
}

template <int Lanes>
CALSWEEP_HOST_DEVICE void probe_span(const Span& span, const Prefix* prefixes, std::uint32_t lane,
                                     double* __restrict series) {
  const Prefix& from = prefixes[span.from];
  const Prefix& to = prefixes[span.to];
  for (std::size_t at = lane; at < lane + std::size_t{Lanes}; ++at) {
    series[kProbeCount * kTile + at] = to.count[at] - from.count[at];
    series[kProbeEvents * kTile + at] = to.events[at] - from.events[at];
    series[kProbeDeviation * kTile + at] = to.deviation[at] - from.deviation[at];
  }
}

}  // namespace calsweep::kernels
