// The sweep's second half: the figures of bins and rules, from the sums at their ends. They are
// deviations from the sample's, for which single precision is enough.
#pragma once

#include <cmath>

#include "kernels/shared/sweep_prefixes.hpp"
#include "kernels/shared/warp.hpp"

namespace calsweep::kernels {

/// `add(quarter, lane, count)` returns a replicate's value and adds 1 to `count`, or returns 0 if
/// it has none. A warp's lanes call this together.
template <class Add>
CALSWEEP_HOST_DEVICE TileMoments tile_moments(std::uint32_t warp_lane, const Add& add) {
  constexpr std::uint32_t kOwn = kQuarter / warp::kLanes;
  float counts[kOwn], sums[kOwn], squares[kOwn];
  CALSWEEP_LANES
  for (std::size_t i = 0; i < kOwn; ++i) {
    int count = 0;
    const float a = add(0, warp_lane + i, count), b = add(1, warp_lane + i, count);
    const float c = add(2, warp_lane + i, count), d = add(3, warp_lane + i, count);
    counts[i] = static_cast<float>(count);
    sums[i] = (a + b) + (c + d);
    squares[i] = (a * a + b * b) + (c * c + d * d);
  }
  return {warp::sum_in_halves(counts), warp::sum_in_halves(sums), warp::sum_in_halves(squares)};
}

/// Of a span's rate, about the sample's.
template <class Count>
CALSWEEP_HOST_DEVICE TileMoments rate_moments(const OutcomeCounts<Count>& from,
                                              const OutcomeCounts<Count>& to, std::uint32_t rarer,
                                              float rate, std::uint32_t warp_lane) {
  const Count *rare_from = from.of[rarer], *other_from = from.of[1 - rarer];
  const Count *rare_to = to.of[rarer], *other_to = to.of[1 - rarer];
  return tile_moments(warp_lane, [&](std::size_t quarter, std::size_t lane, int& count) {
    const std::size_t at = quarter * kQuarter + lane;
    const Count rare = rare_to[at] - rare_from[at];
    const Count rows = rare + (other_to[at] - other_from[at]);
    count += rows > 0 ? 1 : 0;
    const auto divisor = static_cast<float>(rows > 1 ? rows : 1);
    return static_cast<float>(rare) / divisor - (rows > 0 ? rate : 0);
  });
}

/// A span's residual in a replicate less that in the sample. `change` is that of its sum.
CALSWEEP_HOST_DEVICE float residual_deviation(const Span& span, float change, float inverse,
                                              float shrinkage) {
  return change * inverse + span.rounded_residual * shrinkage;
}

/// Of that deviation, for the pilot.
CALSWEEP_HOST_DEVICE TileMoments residual_moments(const PanelTile& work, const Span span,
                                                  std::uint32_t warp_lane) {
  const float *from = work.changes.at(span.from, 0), *to = work.changes.at(span.to, 0);
  const std::size_t quarter_size = std::size_t{work.changes.items} * kQuarter;
  const ReplicateSizes& sizes = *work.sizes;
  return tile_moments(warp_lane, [&](std::size_t quarter, std::size_t lane, int& count) {
    const std::size_t at = quarter * kQuarter + lane, own = quarter * quarter_size + lane;
    count += sizes.inverse[at] > 0 ? 1 : 0;
    return residual_deviation(span, to[own] - from[own], sizes.inverse[at], sizes.shrinkage[at]);
  });
}

/// A rule's series, in at most a quarter from `lane` on. `draws` are by bin and have variance 1,
/// and `noise` is by span.
template <int Lanes, bool IsCumulative>
CALSWEEP_HOST_DEVICE void sweep_bins(const PanelTile& work, std::uint32_t index, std::uint32_t lane,
                                     ByQuarter<const float> draws, const float* noise) {
  const IndexRange bins = work.plan.rules[index].bins;
  const float* changes = work.changes.at(0, lane);
  const float *inverse = work.sizes->inverse + lane, *shrinkage = work.sizes->shrinkage + lane;
  const float* own_draws = draws.at(0, lane);
  float first[Lanes] = {}, second[Lanes] = {}, level[Lanes] = {};
  for (std::uint32_t bin = bins.first; bin < bins.end(); ++bin, own_draws += kQuarter) {
    if constexpr (Lanes > 1) {
      // This also keeps GCC from joining two turns of the loop, which it then cannot vectorise.
      constexpr std::uint32_t kBinsAhead = 12;
      const std::uint32_t last = work.plan.rules[work.panel.rules.end() - 1].bins.end() - 1;
      const std::uint32_t later = work.plan.bin_spans[std::min(bin + kBinsAhead, last)];
      const float* needed = changes + std::size_t{work.plan.spans[later].to} * kQuarter;
      __builtin_prefetch(needed);
      __builtin_prefetch(needed + kQuarter / 2);
    }
    const std::uint32_t number = work.plan.bin_spans[bin];
    const Span span = work.plan.spans[number];
    const float lift = noise[number];
    const float* from = changes + std::size_t{span.from} * kQuarter;
    const float* to = changes + std::size_t{span.to} * kQuarter;
    CALSWEEP_LANES
    for (int i = 0; i < Lanes; ++i) {
      const float deviation = residual_deviation(span, to[i] - from[i], inverse[i], shrinkage[i]);
      const float noisy = deviation + lift * own_draws[i];
      if constexpr (IsCumulative) {
        level[i] += noisy;
        first[i] = level[i] < first[i] ? level[i] : first[i];
        second[i] = level[i] > second[i] ? level[i] : second[i];
      } else {
        first[i] += fabsf(noisy);
        second[i] += fabsf(deviation + span.residual);
      }
    }
  }
  double* series = work.series_at(work.panel.series_of_rule(index), lane);
  CALSWEEP_LANES
  for (int i = 0; i < Lanes; ++i) {
    const float largest = -first[i] > second[i] ? -first[i] : second[i];
    const float none = inverse[i] > 0 ? 0 : NAN;
    series[kDeviationSeries * kTile + i] = (IsCumulative ? largest : first[i]) + none;
    series[kErrorSeries * kTile + i] = (IsCumulative ? second[i] - first[i] : second[i]) + none;
  }
}

template <int Lanes>
CALSWEEP_HOST_DEVICE void sweep_rule(const PanelTile& work, std::uint32_t index, std::uint32_t lane,
                                     ByQuarter<const float> draws, const float* noise) {
  if (work.plan.rules[index].cumulative != 0)
    return sweep_bins<Lanes, true>(work, index, lane, draws, noise);
  sweep_bins<Lanes, false>(work, index, lane, draws, noise);
}

/// A primary span's series, which are exact but for the rounding of the addends.
template <int Lanes>
CALSWEEP_HOST_DEVICE void sweep_span(const PanelTile& work, std::uint32_t index,
                                     std::uint32_t lane) {
  const Span span = work.plan.spans[index];
  const Cut* cuts = work.plan.cuts + work.panel.cuts.first;
  const PrimarySums& from = work.primary[cuts[span.from].primary];
  const PrimarySums& to = work.primary[cuts[span.to].primary];
  const double unit = work.panel.residual_unit;
  double* series = work.series_at(work.panel.series_of_span(index), lane);
  CALSWEEP_LANES
  for (std::size_t i = 0; i < Lanes; ++i) {
    const std::size_t at = lane + i;
    const double events = to.rows.of[1][at] - from.rows.of[1][at];
    const double count = events + (to.rows.of[0][at] - from.rows.of[0][at]);
    series[kRateSeries * kTile + i] = count > 0 ? events / count : kNoValue;
    series[kCountSeries * kTile + i] = count;
    series[kEventSeries * kTile + i] = events;
    series[kForecastSeries * kTile + i] = events - (to.residual[at] - from.residual[at]) * unit;
  }
}

}  // namespace calsweep::kernels
