// Deals tiles of replicates to the CPU's threads.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <numeric>

#include "kernels/backend.hpp"
#include "kernels/cpu/simd.hpp"
#include "runtime/host_array.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::kernels {
namespace {

class CpuResampler final : public Resampler {
 public:
  CpuResampler(std::uint64_t seed, int threads)
      : seed_(seed), most_threads_(threads), threads_(threads), scratch_(threads) {}

  [[nodiscard]] std::uint32_t most_tiles(const SweepPlan& /*plan*/) const override {
    return std::numeric_limits<std::uint32_t>::max();
  }

  void limit_threads(int threads) override {
    threads_ = std::min(threads, most_threads_);
    scratch_.resize(threads_);
  }

  void start(Wave wave, std::uint32_t totals) override {
    wave_ = wave;
    tile_size_ = std::size_t{totals} * kTile;
    totals_.room(wave.tiles * tile_size_);
    runtime::parallel_for(wave.tiles, threads_, [&](std::size_t tile, int) {
      std::fill_n(tile_totals(tile), tile_size_, 0);
    });
  }

  void add_clusters(std::span<const TermBlock> blocks) override {
    if (blocks.empty() || wave_.tiles == 0) return;
    // If the tiles do not go evenly into the threads, the blocks are shared out too.
    const auto threads = static_cast<std::size_t>(threads_);
    const std::size_t wanted =
        wave_.tiles >= 8 * threads ? 1 : threads / std::gcd(threads, wave_.tiles);
    const std::size_t shares = std::min(wanted, blocks.size());
    std::vector<std::mutex> tile_locks(wave_.tiles);
    runtime::parallel_for(wave_.tiles * shares, threads_, [&](std::size_t task, int worker) {
      const auto tile = static_cast<std::uint32_t>(task % wave_.tiles);
      Scratch& scratch = scratch_[worker];
      std::int64_t* sums = shares == 1 ? tile_totals(tile) : scratch.totals.room(tile_size_);
      if (shares > 1) std::fill_n(sums, tile_size_, 0);
      const std::size_t totals = tile_size_ / kTile;
      scratch.partials.resize(std::max(scratch.partials.size(), totals));
      scratch.partial_terms.resize(scratch.partials.size());
      const simd::TileTotals into = {sums, scratch.partials.data(), scratch.partial_terms.data()};
      for (std::size_t at = task / wave_.tiles; at < blocks.size(); at += shares) {
        std::uint8_t* weights =
            scratch.weights.room(blocks[at].label_hashes.size() * kWeightRowBytes);
        simd::draw_weights(seed_, blocks[at].label_hashes, wave_.first_tile + tile, weights);
        simd::add_terms(blocks[at], weights, into);
      }
      simd::finish_terms(totals, into);
      if (shares == 1) return;
      const std::scoped_lock lock(tile_locks[tile]);
      std::transform(sums, sums + tile_size_, tile_totals(tile), tile_totals(tile), std::plus<>());
    });
  }

  void draw_rows(std::span<const Stratum> strata) override {
    constexpr std::size_t kShare = 512;
    const std::size_t shares = (strata.size() + kShare - 1) / kShare;
    runtime::parallel_for(wave_.tiles * shares, threads_, [&](std::size_t task, int) {
      const std::size_t tile = task / shares;
      const std::size_t first = task % shares * kShare;
      simd::draw_strata(seed_, strata.subspan(first, std::min(kShare, strata.size() - first)),
                        wave_.first_tile + tile, tile_totals(tile) + first * kTile);
    });
  }

  std::span<std::int64_t> totals() override { return {totals_.data(), wave_.tiles * tile_size_}; }

  void load(Wave wave, std::uint32_t totals, std::span<const std::int64_t> values) override {
    start(wave, totals);
    std::copy(values.begin(), values.end(), totals_.data());
  }

  void sweep(const SweepPlan& plan, SweepPass pass, std::uint32_t tiles, std::uint32_t replicates,
             SweepOutput output) override {
    const std::size_t tile_noise = std::size_t{plan.most_bins} * kTile;
    double* noise = noise_.room(tiles * tile_noise);
    runtime::parallel_for(pass == SweepPass::main ? tiles : 0, threads_,
                          [&](std::size_t tile, int) {
                            simd::draw_noise(seed_, plan.most_bins, wave_.first_tile + tile,
                                             noise + tile * tile_noise);
                          });
    runtime::parallel_for(tiles * plan.panels.size(), threads_, [&](std::size_t task, int worker) {
      const auto tile = static_cast<std::uint32_t>(task % tiles);
      const auto panel = static_cast<std::uint32_t>(task / tiles);
      simd::sweep_panel({&plan, panel, pass, replicates - (wave_.first_tile + tile) * kTile,
                         tile_totals(tile), noise + tile * tile_noise,
                         scratch_[worker].prefixes.room(plan.panels[panel].cuts.size),
                         output.moments.data() + tile * plan.spans.size(),
                         output.series.data() + tile * plan.series() * kTile});
    });
  }

 private:
  struct Scratch {
    runtime::HostArray<std::uint8_t> weights;
    runtime::HostArray<std::int64_t> totals;
    runtime::HostArray<Prefix> prefixes;
    std::vector<simd::PartialTotal> partials;  ///< These two are left at zero.
    std::vector<std::uint16_t> partial_terms;
  };

  [[nodiscard]] std::int64_t* tile_totals(std::size_t tile) const {
    return totals_.data() + tile * tile_size_;
  }

  std::uint64_t seed_;
  int most_threads_;
  int threads_;
  Wave wave_;
  std::size_t tile_size_ = 0;
  runtime::HostArray<std::int64_t> totals_;
  runtime::HostArray<double> noise_;
  std::vector<Scratch> scratch_;
};

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : threads_(threads) {}

  [[nodiscard]] std::string name() const override {
    return fmt::format("cpu ({})", simd::target_name());
  }
  [[nodiscard]] BlockShape block_shape() const override { return {4096, kMaxRunTerms}; }
  [[nodiscard]] std::size_t wave_bytes() const override { return std::size_t{2} * threads_ << 20; }
  [[nodiscard]] std::size_t sort_keys() const override { return std::size_t{1} << 12; }
  [[nodiscard]] std::unique_ptr<Sorter> sorter() const override { return cpu_sorter(); }
  [[nodiscard]] std::unique_ptr<Resampler> resampler(std::uint64_t seed) const override {
    return std::make_unique<CpuResampler>(seed, threads_);
  }

 private:
  int threads_;
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(int threads) { return std::make_unique<CpuBackend>(threads); }

}  // namespace calsweep::kernels
