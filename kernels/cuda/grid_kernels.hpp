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

/// A thread for each tile, stratum and replicate.
struct DrawRows {
  std::uint64_t seed;
  const Stratum* strata;
  std::uint32_t count;
  std::uint32_t first_tile;
  std::int64_t* totals;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, count);
    const Stratum stratum = strata[at.item];
    totals[thread] =
        static_cast<std::int64_t>(stratum.draw(seed, (first_tile + at.tile) * kTile + at.lane));
  }
};

/// A thread for each tile, bin and replicate.
struct DrawNoise {
  std::uint64_t seed;
  std::uint32_t bins;
  std::uint32_t first_tile;
  float* draws;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, bins);
    const ByQuarter<float> own = {draws + std::size_t{at.tile} * bins * kTile, bins};
    *own.at(at.item, at.lane) =
        static_cast<float>(unit_noise(seed, at.item, (first_tile + at.tile) * kTile + at.lane));
  }
};

/// A wave's arrays, each [tile][...].
struct WaveArrays {
  SweepView plan;
  std::uint32_t first_tile;
  std::size_t tile_size;
  const std::int64_t* totals;
  float* changes;
  PrimarySums* primary;
  ReplicateSizes* sizes;
  double* series;

  [[nodiscard]] CALSWEEP_HOST_DEVICE PanelTile of(std::uint32_t number, std::size_t tile) const {
    const Panel& panel = plan.panels[number];
    return {plan,
            panel,
            {changes + (tile * plan.cut_count + panel.cuts.first) * kTile, panel.cuts.size},
            primary + tile * plan.primary_cut_count + panel.primary_cuts.first,
            sizes + tile * plan.panel_count + number,
            series + tile * plan.series_count * kTile};
  }

  /// A replicate that was not asked for has no rows.
  [[nodiscard]] CALSWEEP_HOST_DEVICE double total(const Panel& panel, const Addend& addend,
                                                  Place at) const {
    if ((first_tile + at.tile) * kTile + at.lane >= plan.replicates) return 0;
    return static_cast<double>(
        totals[at.tile * tile_size + std::size_t{panel.totals.first + addend.total} * kTile +
               at.lane]);
  }
};

using ReplicateSums = AddendSums<double, 1>;

/// Prefixes are an exact scan in two steps: each section of a panel's addends is summed, and then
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
  ReplicateSums* sums;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, count);
    const Section section = sections[at.item];
    ReplicateSums sum = {};
    for (std::uint32_t index = section.addends.first; index < section.addends.end(); ++index) {
      const Addend addend = wave.plan.addends[index];
      const double total = wave.total(wave.plan.panels[section.panel], addend, at);
      sum.add<true>(addend, &total);
    }
    sums[thread] = sum;
  }
};

/// A thread for each tile, section and replicate.
template <class Count>
struct ScanSections {
  WaveArrays wave;
  const Section* sections;
  std::uint32_t count;
  const ReplicateSums* sums;
  OutcomeCounts<Count>* counts;  ///< [tile][cut]

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, count);
    const Section section = sections[at.item];
    const PanelTile work = wave.of(section.panel, at.tile);
    const ReplicateSums* earlier = sums + std::size_t{at.tile} * count * kTile + at.lane;
    ReplicateSums sum = {};
    for (std::size_t other = section.in_panel.first; other < at.item; ++other)
      add_section(earlier[other * kTile], sum);
    if (at.item + 1 == section.in_panel.end()) {
      ReplicateSums whole = sum;
      add_section(sums[thread], whole);
      whole.finish(work, at.lane);
    }
    const auto store = [&](std::uint32_t cut) {
      sum.store(work, cut, at.lane);
      OutcomeCounts<Count>& own =
          counts[std::size_t{at.tile} * wave.plan.cut_count + work.panel.cuts.first + cut];
      own.of[0][at.lane] = static_cast<Count>(sum.rows.of[0][0]);
      own.of[1][at.lane] = static_cast<Count>(sum.rows.of[1][0]);
    };
    if (at.item == section.in_panel.first) store(0);
    std::uint32_t cut = section.cut;
    for (std::uint32_t index = section.addends.first; index < section.addends.end(); ++index) {
      const Addend addend = wave.plan.addends[index];
      const double total = wave.total(work.panel, addend, at);
      sum.add<false>(addend, &total);
      if (addend.ends_at_cut != 0) store(++cut);
    }
  }

  CALSWEEP_HOST_DEVICE static void add_section(const ReplicateSums more, ReplicateSums& sum) {
    sum.rows.of[0][0] += more.rows.of[0][0];
    sum.rows.of[1][0] += more.rows.of[1][0];
    sum.residual[0] += more.residual[0];
    sum.scores[kBrierSeries][0] += more.scores[kBrierSeries][0];
    sum.scores[kLogLossSeries][0] += more.scores[kLogLossSeries][0];
  }
};

/// A warp for each tile and span.
template <class Count>
struct MeasureSpans {
  WaveArrays wave;
  SweepPass pass;
  const OutcomeCounts<Count>* counts;
  TileMoments* moments;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const std::uint32_t place = thread / warp::kLanes, lane = thread % warp::kLanes;
    const std::size_t tile = place / wave.plan.span_count;
    const Span span = wave.plan.spans[place % wave.plan.span_count];
    TileMoments own = {};
    if (pass == SweepPass::pilot) {
      own = residual_moments(wave.of(span.panel, tile), span, lane);
    } else if (span.reported != 0) {
      const OutcomeCounts<Count>* cuts =
          counts + tile * wave.plan.cut_count + wave.plan.panels[span.panel].cuts.first;
      own = rate_moments(cuts[span.from], cuts[span.to], span.rarer, span.rarer_rate, lane);
    }
    if (lane == 0) moments[place] = own;
  }
};

/// A thread for each tile, rule and replicate.
struct SweepRules {
  WaveArrays wave;
  const float* draws;
  const float* noise;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, wave.plan.rule_count);
    const std::uint32_t bins = wave.plan.most_bins;
    sweep_rule<1>(wave.of(wave.plan.rules[at.item].panel, at.tile), at.item, at.lane,
                  {draws + std::size_t{at.tile} * bins * kTile, bins}, noise);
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
    sweep_span<1>(wave.of(wave.plan.spans[span].panel, at.tile), span, at.lane);
  }
};

}  // namespace calsweep::kernels::grid
