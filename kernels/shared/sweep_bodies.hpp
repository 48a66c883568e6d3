// The sweep's arithmetic. A GPU thread takes one replicate; a CPU takes many, as the lanes of
// vectors. Each replicate's operations come in the same order either way.
#pragma once

#include <cmath>

#include "core/ratios.hpp"
#include "kernels/shared/sweep_plan.hpp"

namespace calsweep::kernels {

/// The sums below one cut, in a tile of replicates.
struct alignas(64) Prefix {
  double count[kTile];
  double events[kTile];
  double deviation[kTile];  ///< The replicate's residual less the sample's.
};

/// Where one panel's work on one tile reads and writes, from the replicate `lane` of the tile on.
struct PanelTile {
  const SweepView& plan;
  const Panel& panel;
  std::uint32_t lane;
  std::uint32_t live_lanes;    ///< Later replicates were not asked for, and come out with no rows.
  const std::int64_t* totals;  ///< These two are the panel's own.
  Prefix* prefixes;
  double* series;

  [[nodiscard]] CALSWEEP_HOST_DEVICE const std::int64_t* weights_of(const Addend& addend) const {
    return totals + std::size_t{addend.total} * kTile + lane;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE double* series_at(std::size_t index) const {
    return series + index * kTile + lane;
  }
  /// Each replicate's rows.
  [[nodiscard]] CALSWEEP_HOST_DEVICE const double* counts() const {
    return prefixes[panel.cuts.size - 1].count + lane;
  }
};

/// Sums over addends, in `Lanes` replicates.
template <int Lanes>
struct AddendSums {
  std::int64_t count[Lanes], events[Lanes], millionths[Lanes], scores[kScoreSeries][Lanes];

  /// What the prefixes need.
  CALSWEEP_HOST_DEVICE void add_residuals(const Addend& addend, const std::int64_t* weights) {
    const std::int64_t happens = -std::int64_t{addend.events};
    for (int i = 0; i < Lanes; ++i) {
      events[i] += weights[i] & happens;
      millionths[i] += weights[i] * addend.millionths;
    }
  }
  CALSWEEP_HOST_DEVICE void add_scores(const Addend& addend, const std::int64_t* weights) {
    for (int i = 0; i < Lanes; ++i) {
      scores[kBrierSeries][i] += weights[i] * addend.brier;
      scores[kLogLossSeries][i] += weights[i] * addend.log_loss;
    }
  }
  CALSWEEP_HOST_DEVICE void add_count(const std::int64_t* weights) {
    for (int i = 0; i < Lanes; ++i) count[i] += weights[i];
  }
};

/// Fills the prefixes after `cut` from `addends`, given the sums `before` them and those of the
/// `whole` panel. From the first cut on, it also writes that cut's prefix and the scores.
template <int Lanes>
CALSWEEP_HOST_DEVICE void scan_addends(const PanelTile& work, IndexRange addends, std::uint32_t cut,
                                       AddendSums<Lanes> before, const AddendSums<Lanes>& whole) {
  double used[Lanes], inverse[Lanes];
  for (int i = 0; i < Lanes; ++i) {
    used[i] = (whole.count[i] > 0) & (work.lane + i < work.live_lanes) ? 1 : 0;
    inverse[i] = used[i] / (static_cast<double>(whole.count[i]) + (1 - used[i]));
  }
  const auto store = [&](std::uint32_t at) {
    const double sample = work.plan.cut_residuals[work.panel.cuts.first + at];
    Prefix& prefix = work.prefixes[at];
    CALSWEEP_LANES
    for (std::size_t i = 0; i < Lanes; ++i) {
      const auto events = static_cast<double>(before.events[i]);
      const double residual = events - static_cast<double>(before.millionths[i]) * kMillionth;
      prefix.count[work.lane + i] = static_cast<double>(before.count[i]) * used[i];
      prefix.events[work.lane + i] = events * used[i];
      prefix.deviation[work.lane + i] = residual * inverse[i] - sample * used[i];
    }
  };
  if (addends.first == work.panel.addends.first) {
    store(0);
    for (std::uint32_t score = 0; score < kScoreSeries; ++score) {
      double* series = work.series_at(work.panel.first_series + score);
      for (int i = 0; i < Lanes; ++i) {
        const double mean = static_cast<double>(whole.scores[score][i]) * inverse[i];
        const double deviation = (mean - work.panel.sample_scores[score]) / work.panel.loss_scale;
        series[i] = used[i] > 0 ? deviation : kNoValue;
      }
    }
  }
  for (std::uint32_t at = addends.first; at < addends.end(); ++at) {
    const Addend addend = work.plan.addends[at];
    const std::int64_t* weights = work.weights_of(addend);
    before.add_count(weights);
    before.add_residuals(addend, weights);
    if (addend.ends_at_cut != 0) store(++cut);
  }
}

/// A span's moments over a tile: of its residual's deviation in the pilot, else of its rate's.
template <SweepPass Pass>
CALSWEEP_HOST_DEVICE Moments span_moments(const PanelTile& work, const Span& span) {
  constexpr std::size_t kStrands = 8;  // Fixed, because it sets the order of the additions.
  if (Pass == SweepPass::main && span.reported == 0) return {};
  const Prefix& from = work.prefixes[span.from];
  const Prefix& to = work.prefixes[span.to];
  const double* counts = work.counts();
  const double rate = span.rate;
  double count[kStrands] = {}, sum[kStrands] = {}, squares[kStrands] = {};
  for (std::size_t first = 0; first < kTile; first += kStrands) {
    CALSWEEP_LANES
    for (std::size_t i = 0; i < kStrands; ++i) {
      const std::size_t at = first + i;
      const double rows = Pass == SweepPass::pilot ? counts[at] : to.count[at] - from.count[at];
      const double used = rows > 0 ? 1 : 0;
      const double value =
          Pass == SweepPass::pilot
              ? to.deviation[at] - from.deviation[at]
              : (to.events[at] - from.events[at]) / (rows + (1 - used)) - rate * used;
      count[i] += used;
      sum[i] += value;
      squares[i] += value * value;
    }
  }
  const auto total = [](const double(&x)[kStrands]) {
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
  };
  return {total(count), total(sum), total(squares)};
}

/// A rule's series. `draws[bin * kTile + replicate]` has variance 1, and `noise` is by span.
template <int Lanes>
CALSWEEP_HOST_DEVICE void sweep_rule(const PanelTile& work, std::uint32_t index,
                                     const double* draws, const double* noise) {
  const SweptRule rule = work.plan.rules[index];
  double first[Lanes] = {}, second[Lanes] = {}, level[Lanes] = {};
  for (std::uint32_t bin = 0; bin < rule.bins.size; ++bin) {
    const std::uint32_t number = work.plan.bin_spans[rule.bins.first + bin];
    const Span span = work.plan.spans[number];
    const double lift = noise[number];
    const double* from = work.prefixes[span.from].deviation + work.lane;
    const double* to = work.prefixes[span.to].deviation + work.lane;
    const double* own = draws + std::size_t{bin} * kTile + work.lane;
    // NOLINTNEXTLINE(bugprone-branch-clone): it cannot see inside OpenMP loops.
    if (rule.cumulative != 0) {
      CALSWEEP_LANES
      for (int i = 0; i < Lanes; ++i) {
        level[i] += (to[i] - from[i]) + lift * own[i];
        first[i] = level[i] < first[i] ? level[i] : first[i];
        second[i] = level[i] > second[i] ? level[i] : second[i];
      }
    } else {
      CALSWEEP_LANES
      for (int i = 0; i < Lanes; ++i) {
        const double deviation = to[i] - from[i];
        first[i] += fabs(deviation + lift * own[i]);
        second[i] += fabs(deviation + span.residual);
      }
    }
  }
  const double* counts = work.counts();
  double* series = work.series_at(work.panel.series_of_rule(index));
  CALSWEEP_LANES
  for (int i = 0; i < Lanes; ++i) {
    const double largest = -first[i] > second[i] ? -first[i] : second[i];
    const double deviation = rule.cumulative != 0 ? largest : first[i];
    const double error = rule.cumulative != 0 ? second[i] - first[i] : second[i];
    series[kDeviationSeries * kTile + i] = counts[i] > 0 ? deviation : kNoValue;
    series[kErrorSeries * kTile + i] = counts[i] > 0 ? error : kNoValue;
  }
}

/// A primary span's series.
template <int Lanes>
CALSWEEP_HOST_DEVICE void sweep_span(const PanelTile& work, std::uint32_t index) {
  const Span span = work.plan.spans[index];
  const Prefix& from = work.prefixes[span.from];
  const Prefix& to = work.prefixes[span.to];
  const double* counts = work.counts();
  double* series = work.series_at(work.panel.series_of_span(index));
  CALSWEEP_LANES
  for (std::size_t i = 0; i < Lanes; ++i) {
    const std::size_t at = work.lane + i;
    const double count = to.count[at] - from.count[at];
    const double events = to.events[at] - from.events[at];
    const double residual = span.residual + (to.deviation[at] - from.deviation[at]);
    series[kRateSeries * kTile + i] = count > 0 ? events / count : kNoValue;
    series[kCountSeries * kTile + i] = count;
    series[kEventSeries * kTile + i] = events;
    series[kForecastSeries * kTile + i] = count > 0 ? events - residual * counts[i] : 0;
  }
}

}  // namespace calsweep::kernels
