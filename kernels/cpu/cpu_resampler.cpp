#include "kernels/cpu/cpu_resampler.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <optional>

#include "kernels/cpu/block_builder.hpp"
#include "kernels/cpu/simd.hpp"
#include "runtime/host_array.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::kernels {
namespace {

using runtime::HostArray;
using runtime::parallel_for;

/// A thread does about this many terms of one tile in a tenth of a second.
constexpr std::uint64_t kEffortInMoment = 100'000'000;

/// The totals of some tiles, as terms are added to them.
class Tiles {
 public:
  void resize(std::size_t tiles, std::uint32_t totals) {
    totals_ = totals;
    wide_.room(tiles * totals * kTile);
    partials_.room(tiles * totals);
    states_.room(tiles * totals);
  }

  simd::TileTotals operator[](std::size_t tile) const {
    const std::size_t first = tile * totals_;
    return {wide_.data() + first * kTile, partials_.data() + first, states_.data() + first};
  }

  simd::TileTotals cleared(std::size_t tile) const {
    const simd::TileTotals own = (*this)[tile];
    std::fill_n(own.states, totals_, simd::TotalState{});
    return own;
  }

 private:
  std::uint32_t totals_ = 0;
  HostArray<std::int64_t> wide_;
  HostArray<simd::PartialTotal> partials_;
  HostArray<simd::TotalState> states_;
};

class CpuResampler final : public Resampler {
 public:
  CpuResampler(std::uint64_t seed, const runtime::Budget& budget,
               std::filesystem::path spill_folder)
      : seed_(seed), budget_(budget), spill_folder_(std::move(spill_folder)) {}

  void start_entries(const TotalSums& sums) override {
    sums_ = &sums;
    spilled_before_ = spilled_bytes();
    blocks_.emplace(budget_, spill_folder_);
    builders_.resize(budget_.threads);
    for (BlockBuilder& builder : builders_) builder.start(sums, *blocks_);
  }
  void add_entries(const Entries& entries, int worker) override { builders_[worker].add(entries); }
  void finish_entries() override {
    parallel_for(builders_.size(), budget_.threads,
                 [&](std::size_t at, int) { builders_[at].close_block(); });
  }
  [[nodiscard]] std::uint64_t spilled_bytes() const override {
    return spilled_before_ + (blocks_ ? blocks_->spilled_bytes() : 0);
  }

  std::uint32_t start(const SweepPlan& plan, std::uint32_t ranks) override {
    plan_ = &plan;
    view_ = plan.view([](const auto& list) { return list.data(); });
    tile_size_ = std::size_t{plan.totals} * kTile;
    folded_ = {span_sums_.zeros(plan.spans.size()), noise_.zeros(plan.spans.size()),
               series_sums_.zeros(plan.folds.size()), values_.zeros(plan.values)};
    schedules_.resize(plan.panels.size());
    parallel_for(plan.panels.size(), budget_.threads, [&](std::size_t at, int) {
      schedules_[at] = {plan, plan.panels[at]};
    });
    has_small_counts_ = plan.has_small_counts();
    return fit_wave(ranks);
  }

  void make_totals(Wave wave, const Progress& progress) override {
    wave_ = wave;
    if (!blocks_) return;
    totals_.resize(wave.tiles, plan_->totals);
    all_wide_ = false;
    parallel_for(wave.tiles, threads_, [&](std::size_t tile, int) { totals_.cleared(tile); });
    blocks_->read(4 * kEffortInMoment * threads_ / wave.tiles,
                  [&](std::span<const TermBlock> blocks, double done) {
                    add_blocks(blocks);
                    progress(done);
                  });
  }

  std::span<const std::int64_t> fetch_totals() override {
    parallel_for(std::exchange(all_wide_, true) ? 0 : wave_.tiles, threads_,
                 [&](std::size_t tile, int) { simd::widen(totals_[tile], plan_->totals); });
    return {totals_[0].wide, wave_.tiles * tile_size_};
  }
  void load_totals(Wave wave, std::span<const std::int64_t> totals) override {
    wave_ = wave;
    all_wide_ = true;
    std::ranges::copy(totals, totals_[0].wide);
  }

  void sweep(SweepPass pass, std::uint32_t tiles, Wave whole) override {
    const std::size_t tile_draws = std::size_t{view_.most_bins} * kTile;
    const std::size_t tile_series = std::size_t{view_.series_count} * kTile;
    float* draws = draws_.room(tiles * tile_draws);
    moments_ = {swept_moments_.room(whole.tiles * plan_->spans.size()),
                whole.tiles * plan_->spans.size()};
    series_ = {swept_series_.room(whole.tiles * tile_series), whole.tiles * tile_series};
    parallel_for(pass == SweepPass::main ? tiles : 0, threads_, [&](std::size_t tile, int) {
      simd::draw_noise(seed_, wave_.first_tile + tile,
                       {draws + tile * tile_draws, view_.most_bins});
    });
    parallel_for(tiles * plan_->panels.size(), threads_, [&](std::size_t task, int worker) {
      const auto tile = static_cast<std::uint32_t>(task % tiles);
      const std::size_t place = wave_.first_tile + tile - whole.first_tile;
      const Panel& panel = plan_->panels[task / tiles];
      const RateSchedule& rates = schedules_[task / tiles];
      Scratch& scratch = scratch_[worker];
      ReplicateSizes sizes;
      simd::PanelSweep sweep = {
          .work = {view_,
                   panel,
                   {scratch.changes.room(std::size_t{panel.cuts.size} * kTile), panel.cuts.size},
                   scratch.primary.room(panel.primary_cuts.size),
                   &sizes,
                   series_.data() + place * tile_series},
          .pass = pass,
          .seed = seed_,
          .tile = wave_.first_tile + tile,
          .strata = blocks_ ? nullptr : plan_->strata.data(),
          .totals = blocks_ ? totals_[tile] : simd::TileTotals{},
          .sums = sums_,
          .rates = rates,
          .slots = {},
          .draws = {draws + tile * tile_draws, view_.most_bins},
          .noise = noise_.data(),
          .moments = moments_.data() + place * view_.span_count};
      if (all_wide_) sweep.totals.states = nullptr;
      if (has_small_counts_) {
        sweep.slots = scratch.small_slots.room(rates.slots);
      } else {
        sweep.slots = scratch.large_slots.room(rates.slots);
      }
      simd::sweep_panel(sweep);
    });
  }

  void share_swept(const std::function<void(std::span<std::byte>)>& fill) override {
    fill(std::as_writable_bytes(moments_));
    fill(std::as_writable_bytes(series_));
  }

  void fold(SweepPass pass, Wave wave) override {
    const FoldSpans spans = {view_, pass, wave, moments_.data(), span_sums_.data(), noise_.data()};
    const FoldSeries series = {view_, wave, series_.data(), series_sums_.data(), values_.data()};
    in_shares(view_.span_count, 4096, [&](IndexRange share) { simd::run(&spans, share); });
    if (pass == SweepPass::pilot) return;
    in_shares(view_.series_count, 32, [&](IndexRange share) { simd::run(&series, share); });
  }

  Folded fetch_folded() override { return folded_; }
  void load_folded() override {}

 private:
  struct Scratch {
    HostArray<std::uint8_t> weights;
    Tiles tile;
    HostArray<float> changes;
    HostArray<PrimarySums> primary;
    HostArray<OutcomeCounts<std::int32_t>> small_slots;
    HostArray<OutcomeCounts<double>> large_slots;
  };

  template <class Task>
  void in_shares(std::uint32_t count, std::uint32_t share, const Task& task) const {
    parallel_for((count + share - 1) / share, threads_, [&](std::uint32_t at, int) {
      task(IndexRange{at * share, std::min(share, count - at * share)});
    });
  }

  /// The wave's share of the memory holds a tile for each rank, and scratch for each thread. If it
  /// is short, fewer threads run.
  std::uint32_t fit_wave(std::uint64_t ranks) {
    const bool by_cluster = blocks_.has_value();
    const std::uint64_t wide_bytes = by_cluster ? tile_size_ * sizeof(std::int64_t) : 0;
    const std::uint64_t total_bytes =
        by_cluster ? wide_bytes + plan_->totals * sizeof(simd::PartialTotal) : 0;
    const std::uint64_t tile_bytes =
        total_bytes + (ranks > 1 ? wide_bytes : 0) + view_.span_count * sizeof(TileMoments) +
        (std::uint64_t{view_.most_bins} + view_.series_count) * kTile * sizeof(double) + 1;
    std::uint64_t panel_bytes = 0;
    for (std::size_t at = 0; at < schedules_.size(); ++at) {
      const Panel& panel = plan_->panels[at];
      panel_bytes = std::max(panel_bytes, std::uint64_t{panel.cuts.size} * kTile * sizeof(float) +
                                              panel.primary_cuts.size * sizeof(PrimarySums) +
                                              schedules_[at].slots * sizeof(OutcomeCounts<double>));
    }
    budget_.require_wave(panel_bytes + ranks * tile_bytes, "A sweep of so many bins");
    const std::uint64_t shared_bytes = panel_bytes + total_bytes + ranks * tile_bytes;
    threads_ = static_cast<int>(
        std::clamp<std::uint64_t>(budget_.wave / shared_bytes, 1, budget_.threads));
    const std::uint64_t scratch_bytes = panel_bytes + (threads_ > 1 ? total_bytes : 0);
    scratch_.resize(threads_);

    // Small waves stay in cache and can be saved often. But each should hold the pilot, give every
    // thread as many tiles, and be worth reading the terms from disk for.
    constexpr std::uint64_t kCacheBytes = 2 << 20;
    const std::uint64_t even = threads_ * ranks;
    const std::uint64_t in_cache = kCacheBytes * even / tile_bytes;
    const std::uint64_t in_ten_seconds =
        100 * kEffortInMoment * threads_ / (by_cluster ? blocks_->effort() + 1 : 1);
    const std::uint64_t least = by_cluster && blocks_->spilled_bytes() > 0 ? 16 : kPilotTiles;
    const std::uint64_t wanted = std::max(std::min(in_cache, in_ten_seconds), least);
    const std::uint64_t fitting = (budget_.wave - threads_ * scratch_bytes) / tile_bytes;
    return static_cast<std::uint32_t>(std::min((wanted + even - 1) / even * even, fitting));
  }

  void add_blocks(std::span<const TermBlock> blocks) {
    // If the tiles do not go evenly into the threads, the blocks are shared out too.
    const auto threads = static_cast<std::size_t>(threads_);
    const std::size_t wanted =
        wave_.tiles >= 8 * threads ? 1 : threads / std::gcd(threads, wave_.tiles);
    const std::size_t shares = std::min(wanted, blocks.size());
    std::vector<std::mutex> tile_locks(wave_.tiles);
    parallel_for(wave_.tiles * shares, threads_, [&](std::size_t task, int worker) {
      const auto tile = static_cast<std::uint32_t>(task % wave_.tiles);
      Scratch& scratch = scratch_[worker];
      if (shares > 1) scratch.tile.resize(1, plan_->totals);
      const simd::TileTotals into = shares > 1 ? scratch.tile.cleared(0) : totals_[tile];
      for (std::size_t at = task / wave_.tiles; at < blocks.size(); at += shares) {
        std::uint8_t* weights =
            scratch.weights.room(blocks[at].label_hashes.size() * kWeightRowBytes);
        simd::draw_weights(seed_, blocks[at].label_hashes, wave_.first_tile + tile, weights);
        simd::add_terms(blocks[at], weights, into);
      }
      if (shares == 1) return;
      simd::widen(into, plan_->totals);
      const std::scoped_lock lock(tile_locks[tile]);
      const simd::TileTotals all = totals_[tile];
      for (std::size_t total = 0; total < plan_->totals; ++total) {
        std::int64_t* sums = all.wide + total * kTile;
        if (!std::exchange(all.states[total].has_wide, true)) std::fill_n(sums, kTile, 0);
        std::transform(sums, sums + kTile, into.wide + total * kTile, sums, std::plus());
      }
    });
  }

  std::uint64_t seed_;
  runtime::Budget budget_;
  std::filesystem::path spill_folder_;
  std::uint64_t spilled_before_ = 0;
  const TotalSums* sums_ = nullptr;
  std::optional<BlockStore> blocks_;
  std::vector<BlockBuilder> builders_;

  const SweepPlan* plan_ = nullptr;
  SweepView view_ = {};
  int threads_ = 1;
  Wave wave_;
  std::vector<RateSchedule> schedules_;
  bool has_small_counts_ = true, all_wide_ = true;
  std::size_t tile_size_ = 0;
  std::span<TileMoments> moments_;
  std::span<double> series_;
  Folded folded_;
  // Kept from batch to batch, because fresh memory is slow.
  std::vector<Scratch> scratch_;
  Tiles totals_;
  HostArray<float> draws_, noise_;
  HostArray<double> swept_series_, values_;
  HostArray<TileMoments> swept_moments_;
  HostArray<Moments> span_sums_;
  HostArray<SeriesSums> series_sums_;
};

}  // namespace

std::unique_ptr<Resampler> cpu_resampler(std::uint64_t seed, const runtime::Budget& budget,
                                         const std::filesystem::path& spill_folder) {
  return std::make_unique<CpuResampler>(seed, budget, spill_folder);
}

}  // namespace calsweep::kernels
