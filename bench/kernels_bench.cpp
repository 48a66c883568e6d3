// Each hot kernel alone, on one CPU thread (argument 0) and on the first GPU (argument 1).
#include <benchmark/benchmark.h>

#include <random>

#include "engine/binning/slice_bins.hpp"
#include "engine/bootstrap/block_builder.hpp"
#include "engine/bootstrap/layout.hpp"
#include "kernels/cpu/simd.hpp"

namespace calsweep {
namespace {

using namespace engine;
using namespace kernels;
using namespace runtime;

std::unique_ptr<Backend> backend_of(benchmark::State& state) {
  if (state.range(0) == 1 && survey_gpus().names.empty()) {
    state.SkipWithError("not measured: no GPU");
    return nullptr;
  }
  auto backend = state.range(0) == 1 ? cuda_backend(open_gpu(0), 1) : cpu_backend(1);
  state.SetLabel(backend->name());
  return backend;
}

void count_as(benchmark::State& state, const char* name, double count) {
  state.counters[name] = {count, benchmark::Counter::kIsIterationInvariantRate};
}

/// Ten million entries of a million clusters, with their weights drawn: 1,024 replicates.
void cluster_kernel(benchmark::State& state) {
  const auto backend = backend_of(state);
  if (!backend) return;
  const auto totals = static_cast<std::uint32_t>(2 * state.range(1));
  const Resources resources;
  RunRecord record;
  Monitor monitor(resources, record);
  Team team;
  Workspace work = {*backend, team, monitor, {.terms = std::uint64_t{1} << 32}, {}, {}};
  BlockStore blocks(work);
  BlockBuilder builder(totals, backend->block_shape(), blocks);
  std::mt19937_64 random(1);
  for (int cluster = 0; cluster < 1'000'000; ++cluster) {
    builder.start_cluster(random());
    for (int entry = 0; entry < 10; ++entry) builder.add(random() % totals, 1);
  }
  builder.finish();
  const auto resampler = backend->resampler(0);
  while (state.KeepRunning()) {
    resampler->start({0, 8}, totals);
    blocks.read(blocks.effort(), [&](auto group, double) { resampler->add_clusters(group); });
    benchmark::DoNotOptimize(resampler->totals().data());
  }
  count_as(state, "entry-replicates", 1e7 * 8 * kTile);
}

void cluster_weights_alone(benchmark::State& state) {
  const std::vector<std::uint64_t> hashes(2048, 7);
  HostArray<std::uint8_t> weights;
  while (state.KeepRunning())
    simd::draw_weights(0, hashes, 0, weights.room(hashes.size() * kWeightRowBytes));
  count_as(state, "weights", 2048.0 * kTile);
}

void row_kernel(benchmark::State& state) {
  const auto backend = backend_of(state);
  if (!backend) return;
  std::vector<Stratum> strata;
  for (std::uint64_t at = 0; at < 7000; ++at) strata.push_back({at, 3000});
  const auto resampler = backend->resampler(0);
  while (state.KeepRunning()) {
    resampler->start({0, 4}, strata.size());
    resampler->draw_rows(strata);
    benchmark::DoNotOptimize(resampler->totals().data());
  }
  count_as(state, "draws", 7000.0 * 4 * kTile);
}

std::vector<std::uint32_t> page_of_keys(std::size_t size) {
  std::mt19937 random(1);
  std::vector<std::uint32_t> keys(size);
  for (std::uint32_t& key : keys) key = random() % kPageTicks * 4 + random() % 2;
  return keys;
}

/// One page of 50 million continuous forecasts: sorted, tallied and summed.
void sort_and_bin(benchmark::State& state) {
  const auto backend = backend_of(state);
  if (!backend) return;
  const std::vector<std::uint32_t> page = page_of_keys(52'000);
  const auto sorter = backend->sorter();
  while (state.KeepRunning()) {
    std::vector<std::uint32_t> keys = page;
    std::vector<std::uint32_t> cuts = {0, kPageTicks / 2};
    std::vector<Segment> segments;
    sorter->clear_tallies();
    sorter->add_keys(keys);
    sorter->bin(cuts, 500 * kPageTicks, segments);
  }
  count_as(state, "rows", 52'000);
}

/// 198 rules over the 101 forecasts of two decimals.
void sweep_kernel(benchmark::State& state) {
  const auto backend = backend_of(state);
  if (!backend) return;
  std::vector<Segment> segments;
  for (Tick tick = 0; tick <= kTicksInOne; tick += kTicksInOne / 100) {
    const std::uint32_t position = 0;
    const Tally tally = {500, 500, 0};
    segments.push_back(simd::sum_tallies(&position, &tally, 1, tick));
  }
  const Profile profile(segments, {});
  const RuleSet rules = {parse_rules("width:10", "width:2..100,quantile:2..100"), width_rule(10)};
  const SliceLayout layout = lay_out_rows(bin_slice(rules, profile, false), 0);
  constexpr std::uint32_t kTiles = 64;
  std::vector<Moments> moments(kTiles * layout.plan.spans.size());
  std::vector<double> series(kTiles * kTile * layout.plan.series());
  const auto resampler = backend->resampler(0);
  resampler->start({0, kTiles}, layout.plan.totals);
  resampler->draw_rows(layout.strata);
  while (state.KeepRunning()) {
    resampler->sweep(layout.plan, SweepPass::main, kTiles, kTiles * kTile, {moments, series});
  }
  count_as(state, "bin-replicates",
           static_cast<double>(layout.plan.bin_spans.size()) * kTiles * kTile);
}

BENCHMARK(cluster_kernel)
    ->ArgNames({"gpu", "cells"})
    ->ArgsProduct({{0, 1}, {100, 5000}})
    ->UseRealTime();
BENCHMARK(cluster_weights_alone)->UseRealTime();
BENCHMARK(row_kernel)->ArgName("gpu")->DenseRange(0, 1)->UseRealTime();
BENCHMARK(sort_and_bin)->ArgName("gpu")->DenseRange(0, 1)->UseRealTime();
BENCHMARK(sweep_kernel)->ArgName("gpu")->DenseRange(0, 1)->UseRealTime();

}  // namespace
}  // namespace calsweep
