// The sweep's kernels on a GPU, each a function of its thread's index. They share no memory within
// a block, so the host can run them too.
#pragma once

#include "kernels/shared/sweep_bodies.hpp"

namespace calsweep::kernels::grid {

/// A thread's place in [tile][item][replicate].
struct Place {
  std::uint32_t tile, item, lane;

  CALSWEEP_HOST_DEVICE Place(std::uint32_t thread, std::uint32_t items)
      : tile(thread / kTile / items), item(thread / kTile % items), lane(thread % kTile) {}
};

/// kThreads threads for each tile and stratum.
struct DrawRows {
  static constexpr std::uint32_t kThreads = 32;

  std::uint64_t seed;
  const Stratum* strata;
  std::uint32_t count;
  std::uint32_t first_tile;
  std::int64_t* totals;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const std::uint32_t place = thread / kThreads;
    draw_stratum_in_turn(seed, strata[place % count], first_tile + place / count, thread % kThreads,
                         kThreads, totals + std::size_t{place} * kTile);
  }
};

/// A thread for each tile, bin and replicate.
struct DrawNoise {
  std::uint64_t seed;
  std::uint32_t bins;
  std::uint32_t first_tile;
  double* draws;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, bins);
    draws[thread] = unit_noise(seed, at.item, (first_tile + at.tile) * kTile + at.lane);
  }
};

/// A wave's arrays, each [tile][...].
struct WaveArrays {
  SweepView plan;
  std::uint32_t first_tile;
  std::size_t tile_size;
  const std::int64_t* totals;
  Prefix* prefixes;
  double* series;

  [[nodiscard]] CALSWEEP_HOST_DEVICE PanelTile of(std::uint32_t panel, std::size_t tile,
                                                  std::uint32_t lane) const {
    return {plan,
            plan.panels[panel],
            lane,
            plan.replicates - (first_tile + static_cast<std::uint32_t>(tile)) * kTile,
            totals + tile * tile_size + std::size_t{plan.panels[panel].totals.first} * kTile,
            prefixes + tile * plan.cut_count + plan.panels[panel].cuts.first,
            series + tile * plan.series_count * kTile};
  }
};

/// Prefixes are an integer scan in two steps: each section of a panel's addends is summed, and then
/// scanned from the sum of the sections before it.
struct Section {
  static constexpr std::uint32_t kAddends = 256;

  std::uint32_t panel;
  std::uint32_t cut;  ///< The last before it.
  IndexRange addends;
  IndexRange in_panel;  ///< All the panel's sections.
};

/// A thread for each tile, section and replicate.
struct SumSections {
  WaveArrays wave;
  const Section* sections;
  std::uint32_t count;
  AddendSums<1>* sums;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, count);
    const IndexRange addends = sections[at.item].addends;
    const PanelTile work = wave.of(sections[at.item].panel, at.tile, at.lane);
    AddendSums<1> sum = {};
    for (std::uint32_t index = addends.first; index < addends.end(); ++index) {
      const Addend addend = wave.plan.addends[index];
      const std::int64_t* weight = work.weights_of(addend);
      sum.add_count(weight);
      sum.add_residuals(addend, weight);
      sum.add_scores(addend, weight);
    }
    sums[thread] = sum;
  }
};

/// A thread for each tile, section and replicate.
struct ScanSections {
  WaveArrays wave;
  const Section* sections;
  std::uint32_t count;
  const AddendSums<1>* sums;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, count);
    const Section section = sections[at.item];
    AddendSums<1> before = {}, whole = {};
    for (std::uint32_t other = section.in_panel.first; other < section.in_panel.end(); ++other) {
      if (other == at.item) before = whole;
      const AddendSums<1> more = sums[(std::size_t{at.tile} * count + other) * kTile + at.lane];
      whole.count[0] += more.count[0];
      whole.events[0] += more.events[0];
      whole.millionths[0] += more.millionths[0];
      whole.scores[kBrierSeries][0] += more.scores[kBrierSeries][0];
      whole.scores[kLogLossSeries][0] += more.scores[kLogLossSeries][0];
    }
    scan_addends<1>(wave.of(section.panel, at.tile, at.lane), section.addends, section.cut, before,
                    whole);
  }
};

/// A thread for each tile and span.
template <SweepPass Pass>
struct MeasureSpans {
  WaveArrays wave;
  Moments* moments;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Span span = wave.plan.spans[thread % wave.plan.span_count];
    moments[thread] =
        span_moments<Pass>(wave.of(span.panel, thread / wave.plan.span_count, 0), span);
  }
};

/// A thread for each tile, rule and replicate.
struct SweepRules {
  WaveArrays wave;
  const double* draws;
  const double* noise;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, wave.plan.rule_count);
    sweep_rule<1>(wave.of(wave.plan.rules[at.item].panel, at.tile, at.lane), at.item,
                  draws + std::size_t{at.tile} * wave.plan.most_bins * kTile, noise);
  }
};

/// A thread for each tile, primary span and replicate.
struct SweepPrimarySpans {
  WaveArrays wave;
  const std::uint32_t* spans;
  std::uint32_t count;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, count);
    const std::uint32_t span = spans[at.item];
    sweep_span<1>(wave.of(wave.plan.spans[span].panel, at.tile, at.lane), span);
  }
};

}  // namespace calsweep::kernels::grid
