#include "engine/bootstrap/waves.hpp"

#include <algorithm>

#include "kernels/shared/sweep_bodies.hpp"

namespace calsweep::engine {
namespace {

/// A thread does about this many terms of one tile in a tenth of a second.
constexpr std::uint64_t kEffortInMoment = 100'000'000;

std::uint32_t choose_wave(const kernels::SweepPlan& plan, TotalSource source,
                          kernels::Resampler& resampler, Workspace& work) {
  const runtime::Budget& budget = work.budget;
  const std::uint64_t ranks = work.team.size();
  std::uint64_t most_cuts = 0;
  for (const kernels::Panel& panel : plan.panels) {
    most_cuts = std::max<std::uint64_t>(most_cuts, panel.cuts.size);
  }
  const std::uint64_t total_bytes =
      std::uint64_t{plan.totals} * kernels::kTile * sizeof(std::int64_t);
  const std::uint64_t tile_bytes =
      total_bytes * (ranks > 1 ? 2 : 1) +
      (plan.most_bins + plan.series()) * kernels::kTile * sizeof(double) +
      plan.spans.size() * sizeof(kernels::Moments) + 1;
  const std::uint64_t thread_bytes = (source.blocks != nullptr ? total_bytes * 5 / 4 : 0) +
                                     most_cuts * sizeof(kernels::Prefix) + 1;
  budget.require(thread_bytes + ranks * tile_bytes, budget.wave, "A sweep of so many bins");
  const std::uint64_t threads = std::clamp<std::uint64_t>(
      budget.wave / (thread_bytes + ranks * tile_bytes), 1, budget.threads);
  const std::uint64_t scratch = threads * thread_bytes;
  resampler.limit_threads(static_cast<int>(threads));

  // Small waves stay in cache and can be saved often. But each should hold the pilot, give every
  // thread as many tiles, and be worth reading the terms from disk for.
  const std::uint64_t effort = source.blocks != nullptr ? source.blocks->effort() : 0;
  const std::uint64_t even = threads * ranks;
  const std::uint64_t least = source.blocks != nullptr && source.blocks->spilled() ? 16 : 4;
  const std::uint64_t wanted =
      std::max(std::min(work.backend.wave_bytes() * ranks / tile_bytes,
                        100 * kEffortInMoment * budget.threads / (effort + 1)),
               least);
  const std::uint64_t own =
      std::min({(wanted + even - 1) / even * even, (budget.wave - scratch) / tile_bytes,
                std::uint64_t{resampler.most_tiles(plan)}});
  const std::uint64_t agreed = std::ranges::min(work.team.gather_values(own));
  return static_cast<std::uint32_t>(std::max(agreed / ranks, std::uint64_t{1}) * ranks);
}

}  // namespace

Waves::Waves(const kernels::SweepPlan& plan, TotalSource source, std::uint32_t replicates,
             kernels::Resampler& resampler, Workspace& work)
    : plan_(plan),
      source_(source),
      replicates_(replicates),
      resampler_(resampler),
      work_(work),
      wave_tiles_(choose_wave(plan, source, resampler, work)) {}

kernels::Wave Waves::wave_from(std::uint32_t first) const {
  return {first, std::min(wave_tiles_, tiles() - first)};
}

std::uint32_t Waves::share_of(kernels::Wave wave) const {
  return (wave.tiles + work_.team.size() - 1) / work_.team.size();
}

kernels::Wave Waves::make(kernels::Wave wave) {
  runtime::Team& team = work_.team;
  const kernels::Wave own = {wave.first_tile + team.rank() * share_of(wave), share_of(wave)};
  if (made_ == wave.first_tile) return own;
  made_ = wave.first_tile;
  const auto report = [&](double done) {
    work_.monitor.progress((wave.first_tile + done * wave.tiles) / tiles());
  };
  report(0);
  if (source_.blocks == nullptr) {
    resampler_.start(own, plan_.totals);
    resampler_.draw_rows(source_.strata);
    return own;
  }
  resampler_.start({wave.first_tile, own.tiles * team.size()}, plan_.totals);
  source_.blocks->read(4 * kEffortInMoment * work_.budget.threads / wave.tiles,
                       [&](std::span<const kernels::TermBlock> blocks, double done) {
                         resampler_.add_clusters(blocks);
                         report(done);
                       });
  if (team.size() > 1) resampler_.load(own, plan_.totals, team.sum_shares(resampler_.totals()));
  return own;
}

void Waves::sweep(kernels::SweepPass pass, std::uint32_t first, std::uint32_t end,
                  const std::function<void(kernels::Wave, kernels::SweepOutput)>& take) {
  const std::size_t spans = plan_.spans.size();
  const std::size_t series = plan_.series() * kernels::kTile;
  for (; first < end; first += wave_tiles_) {
    const kernels::Wave wave = wave_from(first);
    const kernels::Wave own = make(wave);
    const std::size_t padded = std::size_t{own.tiles} * work_.team.size();
    const std::size_t before = own.first_tile - first;
    const kernels::SweepOutput all = {{work_.swept_moments.room(padded * spans), padded * spans},
                                      {work_.swept_series.room(padded * series), padded * series}};
    resampler_.sweep(plan_, pass, std::min(own.tiles, end - std::min(end, own.first_tile)),
                     replicates_,
                     {all.moments.subspan(before * spans), all.series.subspan(before * series)});
    work_.team.fill_shares(std::as_writable_bytes(all.moments));
    work_.team.fill_shares(std::as_writable_bytes(all.series));
    take({first, std::min(wave.tiles, end - first)}, all);
  }
}

void Waves::totals(std::uint32_t first, std::uint32_t end,
                   const std::function<void(kernels::Wave, std::span<const std::int64_t>)>& take) {
  for (; first < end; first += wave_tiles_) {
    const kernels::Wave wave = wave_from(first);
    make(wave);
    std::span<std::int64_t> all = resampler_.totals();
    if (work_.team.size() > 1) {
      const std::size_t share = all.size();
      std::ranges::copy(all, totals_.room(share * work_.team.size()) + share * work_.team.rank());
      all = {totals_.data(), share * work_.team.size()};
      work_.team.fill_shares(std::as_writable_bytes(all));
    }
    take({first, std::min(wave.tiles, end - first)}, all);
  }
}

}  // namespace calsweep::engine
