// The GPU's side of the bootstrap: what is copied, and what is launched.
//
// A Device gives: Array<T>; room(array, size); stage(span, array); zero(array, size);
// copy_out(array, span); launch(geometry, kernel); and memory(), the bytes that may be used.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include "calsweep/error.hpp"
#include "kernels/cuda/grid_kernels.hpp"
#include "runtime/host_array.hpp"

namespace calsweep::kernels {

/// Short runs give the grid enough threads.
inline constexpr BlockShape kGridBlockShape = {16384, 256};

template <class Device>
class GridResampler final : public Resampler {
 public:
  template <class... Arguments>
  explicit GridResampler(std::uint64_t seed, Arguments... arguments)
      : device_(arguments...), seed_(seed) {}

  [[nodiscard]] std::uint32_t most_tiles(const SweepPlan& plan) const override {
    const std::size_t tile_bytes =
        (plan.totals + plan.most_bins + plan.series()) * kTile * sizeof(double) +
        plan.cut_residuals.size() * sizeof(Prefix) + plan.spans.size() * sizeof(Moments);
    // Half is left for the plan, the terms and the weights. The cap keeps indices in 31 bits.
    const std::size_t bytes = std::min(device_.memory() / 2, grid::Geometry::kMostThreads * 8);
    if (tile_bytes > bytes) {
      throw GpuError("has room for " + std::to_string(bytes >> 19) + " MiB of a sweep that needs " +
                     std::to_string((tile_bytes >> 19) + 1) + ". Use fewer rules or bins");
    }
    return static_cast<std::uint32_t>(bytes / std::max<std::size_t>(tile_bytes, kTile));
  }

  void start(Wave wave, std::uint32_t totals) override {
    wave_ = wave;
    tile_size_ = std::size_t{totals} * kTile;
    device_.zero(totals_, wave.tiles * tile_size_);
  }

  void add_clusters(std::span<const TermBlock> blocks) override {
    // Weights that stay in the L2 cache are read many times faster.
    const std::size_t weight_bytes = std::min(std::size_t{24} << 20, device_.memory() / 4);
    for (const TermBlock& block : blocks) {
      const std::size_t clusters = block.label_hashes.size();
      const std::uint64_t* hashes = device_.stage(std::span(block.label_hashes), label_hashes_);
      const TermRun* runs = device_.stage(std::span(block.runs), runs_);
      const std::uint16_t* terms = device_.stage(std::span(block.clusters), clusters_);
      const std::int16_t* digits = device_.stage(std::span(block.digits), digits_);
      const std::size_t fitting =
          std::min(weight_bytes / (clusters * kWeightRowBytes),
                   grid::Geometry::kMostThreads / kWordsInTile / (block.runs.size() + 1));
      // A multiple of four tiles keeps each warp on one run.
      const auto step = static_cast<std::uint32_t>(std::max<std::size_t>(fitting / 4 * 4, 1));
      for (std::uint32_t tile = 0; tile < wave_.tiles; tile += step) {
        const std::uint32_t words = std::min(step, wave_.tiles - tile) * kWordsInTile;
        const std::uint32_t first_word = (wave_.first_tile + tile) * kWordsInTile;
        std::uint64_t* weights = device_.room(weights_, clusters * words);
        launch(clusters * words, grid::DrawWeights{seed_, hashes, first_word, words, weights});
        launch(block.runs.size() * words,
               grid::AddTerms{runs, terms, digits, weights, words, tile_size_,
                              totals_.data() + tile * tile_size_});
      }
    }
  }

  void draw_rows(std::span<const Stratum> strata) override {
    launch(wave_.tiles * tile_size_,
           grid::DrawRows{seed_, device_.stage(strata, strata_), size_of(strata), wave_.first_tile,
                          totals_.data()});
  }

  std::span<std::int64_t> totals() override {
    const std::size_t size = wave_.tiles * tile_size_;
    const std::span<std::int64_t> copy(host_totals_.room(size), size);
    device_.copy_out(totals_, copy);
    return copy;
  }

  void load(Wave wave, std::uint32_t totals, std::span<const std::int64_t> values) override {
    wave_ = wave;
    tile_size_ = std::size_t{totals} * kTile;
    device_.stage(values, totals_);
  }

  void sweep(const SweepPlan& plan, SweepPass pass, std::uint32_t tiles, std::uint32_t replicates,
             SweepOutput output) override {
    if (tiles == 0) return;
    const std::size_t lanes = std::size_t{tiles} * kTile;
    const grid::SweepArrays arrays = {stage_plan(plan),
                                      size_of(plan.panels),
                                      size_of(plan.cut_residuals),
                                      size_of(plan.spans),
                                      size_of(plan.rules),
                                      size_of(plan.probe_spans),
                                      plan.most_bins,
                                      static_cast<std::uint32_t>(plan.series()),
                                      device_.room(prefixes_, tiles * plan.cut_residuals.size()),
                                      device_.zero(series_, lanes * plan.series())};
    launch(lanes * arrays.panels, grid::SumPrefixes{arrays, totals_.data(), tile_size_,
                                                    replicates - wave_.first_tile * kTile});
    const std::size_t spans = tiles * plan.spans.size();
    Moments* moments = device_.room(moments_, spans);
    if (pass == SweepPass::pilot) {
      launch(spans, grid::MeasureSpans<SweepPass::pilot>{arrays, moments});
    } else {
      double* noise = device_.room(noise_, lanes * arrays.bins);
      launch(spans, grid::MeasureSpans<SweepPass::main>{arrays, moments});
      launch(lanes * arrays.bins, grid::DrawNoise{seed_, arrays.bins, wave_.first_tile, noise});
      launch(lanes * arrays.rules, grid::SweepRules{arrays, noise});
      launch(lanes * arrays.probes, grid::ProbeSpans{arrays});
    }
    device_.copy_out(moments_, output.moments.first(spans));
    device_.copy_out(series_, output.series.first(lanes * plan.series()));
  }

 private:
  template <class T>
  using Array = typename Device::template Array<T>;

  template <class List>
  static std::uint32_t size_of(const List& list) {
    return static_cast<std::uint32_t>(list.size());
  }

  template <class Kernel>
  void launch(std::size_t threads, const Kernel& kernel) {
    static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= 4096);
    if (threads > grid::Geometry::kMostThreads) throw std::logic_error("a grid is too large");
    if (threads > 0) device_.launch(grid::Geometry{static_cast<std::uint32_t>(threads)}, kernel);
  }

  SweepView stage_plan(const SweepPlan& plan) {
    return {device_.stage(std::span(plan.panels), panels_),
            device_.stage(std::span(plan.sources), sources_),
            device_.stage(std::span(plan.cut_residuals), cut_residuals_),
            device_.stage(std::span(plan.spans), spans_),
            device_.stage(std::span(plan.rules), rules_),
            device_.stage(std::span(plan.bin_spans), bin_spans_),
            device_.stage(std::span(plan.probe_spans), probe_spans_)};
  }

  Device device_;
  std::uint64_t seed_;
  Wave wave_;
  std::size_t tile_size_ = 0;
  runtime::HostArray<std::int64_t> host_totals_;
  Array<std::int64_t> totals_;
  Array<std::uint64_t> label_hashes_, weights_;
  Array<TermRun> runs_;
  Array<std::uint16_t> clusters_;
  Array<std::int16_t> digits_;
  Array<Stratum> strata_;
  Array<Panel> panels_;
  Array<Source> sources_;
  Array<Span> spans_;
  Array<SweptRule> rules_;
  Array<std::uint32_t> bin_spans_, probe_spans_;
  Array<double> cut_residuals_, noise_, series_;
  Array<Prefix> prefixes_;
  Array<Moments> moments_;
};

}  // namespace calsweep::kernels
