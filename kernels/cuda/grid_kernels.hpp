// The GPU's kernels, each a function of its thread's index. They share no memory within a block,
// so the host can run them too.
#pragma once

#include "kernels/backend.hpp"
#include "kernels/shared/sweep_bodies.hpp"

namespace calsweep::kernels::grid {

/// A thread for each cluster and word of sixteen replicates.
struct DrawWeights {
  std::uint64_t seed;
  const std::uint64_t* label_hashes;
  std::uint32_t first_word;
  std::uint32_t words;
  std::uint64_t* weights;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    weights[thread] =
        cluster_weights(seed, label_hashes[thread / words], first_word + thread % words);
  }
};

/// A thread for each run and word. A warp reads one term, and 256 neighbouring bytes of weights.
struct AddTerms {
  const TermRun* runs;
  const std::uint16_t* clusters;
  const std::int16_t* digits;
  const std::uint64_t* weights;
  std::uint32_t words;
  std::size_t tile_size;
  std::int64_t* totals;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const TermRun run = runs[thread / words];
    const std::uint32_t word = thread % words;
    std::int32_t sums[kWordWeights] = {};
    sum_run(run, clusters, digits, weights + word, words, sums);
    auto* out = reinterpret_cast<unsigned long long*>(totals + word / kWordsInTile * tile_size +
                                                      std::size_t{run.total} * kTile);
    CALSWEEP_UNROLL
    for (std::uint32_t at = 0; at < kWordWeights; ++at) {
      const auto sum = static_cast<unsigned long long>(std::int64_t{sums[at]}) << run.shift;
#ifdef __CUDA_ARCH__
      atomicAdd(out + lane_of(word, at), sum);
#else
      reinterpret_cast<std::uint64_t*>(out)[lane_of(word, at)] += sum;
#endif
    }
  }
};

/// A thread's place in [tile][item][replicate].
struct Place {
  std::uint32_t tile, item, lane;

  CALSWEEP_HOST_DEVICE Place(std::uint32_t thread, std::uint32_t items)
      : tile(thread / kTile / items), item(thread / kTile % items), lane(thread % kTile) {}
};

struct DrawRows {
  std::uint64_t seed;
  const Stratum* strata;
  std::uint32_t count;
  std::uint32_t first_tile;
  std::int64_t* totals;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, count);
    draw_stratum<1>(seed, strata[at.item], (first_tile + at.tile) * kTile + at.lane,
                    totals + thread);
  }
};

struct DrawNoise {
  std::uint64_t seed;
  std::uint32_t bins;
  std::uint32_t first_tile;
  double* noise;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, bins);
    noise[thread] = unit_noise(seed, at.item, (first_tile + at.tile) * kTile + at.lane);
  }
};

/// A wave's arrays, and their sizes in one tile.
struct SweepArrays {
  SweepView plan;
  std::uint32_t panels, cuts, spans, rules, probes, bins, series_count;
  Prefix* prefixes;
  double* series;

  [[nodiscard]] CALSWEEP_HOST_DEVICE Prefix* prefixes_of(std::size_t tile,
                                                         std::uint32_t panel) const {
    return prefixes + tile * cuts + plan.panels[panel].cuts.first;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE double* series_at(std::size_t tile,
                                                       std::uint32_t index) const {
    return series + (tile * series_count + index) * kTile;
  }
};

struct SumPrefixes {
  SweepArrays arrays;
  const std::int64_t* totals;
  std::size_t tile_size;
  std::uint32_t live_replicates;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, arrays.panels);
    sum_prefixes<1>(arrays.plan, arrays.plan.panels[at.item], totals + at.tile * tile_size, at.lane,
                    live_replicates - at.tile * kTile, arrays.prefixes_of(at.tile, at.item),
                    arrays.series_at(at.tile, at.item * kPanelSeries));
  }
};

/// A thread for each tile and span.
template <SweepPass Pass>
struct MeasureSpans {
  SweepArrays arrays;
  Moments* moments;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Span span = arrays.plan.spans[thread % arrays.spans];
    moments[thread] =
        span_moments<Pass>(span, arrays.prefixes_of(thread / arrays.spans, span.panel));
  }
};

struct SweepRules {
  SweepArrays arrays;
  const double* noise;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, arrays.rules);
    const SweptRule rule = arrays.plan.rules[at.item];
    sweep_rule<1>(arrays.plan, rule, arrays.prefixes_of(at.tile, rule.panel),
                  noise + std::size_t{at.tile} * arrays.bins * kTile, at.lane,
                  arrays.series_at(at.tile, arrays.panels * kPanelSeries + at.item * kRuleSeries));
  }
};

struct ProbeSpans {
  SweepArrays arrays;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const Place at(thread, arrays.probes);
    const Span span = arrays.plan.spans[arrays.plan.probe_spans[at.item]];
    const std::uint32_t first = arrays.series_count - arrays.probes * kProbeSeries;
    probe_span<1>(span, arrays.prefixes_of(at.tile, span.panel), at.lane,
                  arrays.series_at(at.tile, first + at.item * kProbeSeries));
  }
};

/// The shape of every launch. Indices stay inside 31 bits, far inside CUDA's limits.
struct Geometry {
  static constexpr std::uint32_t kBlockThreads = 256;
  static constexpr std::size_t kMostThreads = std::size_t{1} << 31;
  std::uint32_t threads;

  [[nodiscard]] std::uint32_t blocks() const {
    return (threads + kBlockThreads - 1) / kBlockThreads;
  }
  template <class Kernel>
  CALSWEEP_HOST_DEVICE void run(const Kernel& kernel, std::uint32_t block,
                                std::uint32_t thread) const {
    const std::uint32_t index = block * kBlockThreads + thread;
    if (index < threads) kernel(index);
  }
};

}  // namespace calsweep::kernels::grid
