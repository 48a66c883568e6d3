// Each hot kernel alone, on one CPU thread (argument 0) and on the first GPU (argument 1).
#include <benchmark/benchmark.h>

#include <random>

#include "engine/binning/slice_bins.hpp"
#include "engine/bootstrap/layout.hpp"
#include "kernels/cpu/simd.hpp"
#include "tests/kernels/entry_list.hpp"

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
  auto backend = state.range(0) == 1 ? cuda_backend(open_gpu(0)) : cpu_backend();
  state.SetLabel(backend->name());
  return backend;
}

void count_as(benchmark::State& state, const char* name, double count) {
  state.counters[name] = {count, benchmark::Counter::kIsIterationInvariantRate};
}

std::unique_ptr<Resampler> resampler_of(const Backend& backend) {
  return backend.resampler(0, {.terms = std::uint64_t{1} << 32, .wave = std::uint64_t{1} << 32},
                           {});
}

void time_totals(benchmark::State& state, Resampler& resampler, const SweepPlan& plan,
                 std::uint32_t tiles) {
  resampler.start(plan, 1);
  while (state.KeepRunning()) {
    resampler.make_totals({0, tiles}, [](double) {});
    benchmark::DoNotOptimize(resampler.fetch_totals().data());
  }
}

/// Ten million entries of a million clusters, with their weights drawn: 1,024 replicates.
void cluster_kernel(benchmark::State& state) {
  const auto backend = backend_of(state);
  if (!backend) return;
  SweepPlan plan;
  plan.totals = static_cast<std::uint32_t>(2 * state.range(1));
  test::EntryList entries = {plan.totals};
  std::mt19937_64 random(1);
  for (int cluster = 0; cluster < 1'000'000; ++cluster) {
    entries.hashes.push_back(random());
    for (int entry = 0; entry < 10; ++entry) entries.add(random() % plan.totals, 1);
  }
  const auto resampler = resampler_of(*backend);
  entries.give_to(*resampler, *backend);
  time_totals(state, *resampler, plan, 8);
  count_as(state, "entry-replicates", 1e7 * 8 * kTile);
}

void cluster_weights_alone(benchmark::State& state) {
  const std::vector<std::uint64_t> hashes(2048, 7);
  HostArray<std::uint8_t> weights;
  while (state.KeepRunning())
    simd::draw_weights(0, hashes, 0, weights.room(hashes.size() * kWeightRowBytes));
  count_as(state, "weights", 2048.0 * kTile);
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
  const std::vector<std::uint32_t> starts = {0, 1}, members = {0};
  const std::vector<std::uint64_t> none_before(kPages + 1);
  const auto inputs = backend->inputs();
  const auto worker = backend->worker();
  worker->start_binning({(*inputs)(starts), (*inputs)(members), 1, 1},
                        {.resolved_before = (*inputs)(none_before), .slices = 1});
  const Shard shard = {{}, page.size(), page.size(), [&](const auto& take) { take(page); }, {}};
  while (state.KeepRunning()) benchmark::DoNotOptimize(worker->bin(shard, {0, 1}, {}));
  count_as(state, "rows", 52'000);
}

/// 198 rules over the 101 forecasts of two decimals, with the rows drawn.
void sweep_kernel(benchmark::State& state) {
  const auto backend = backend_of(state);
  if (!backend) return;
  std::vector<Segment> segments;
  for (Tick tick = 0; tick <= kTicksInOne; tick += kTicksInOne / 100) {
    segments.push_back(segment_of(tick, {500, 500, 0}));
  }
  const Profile profile({segments, {}}, {}, {});
  const RuleSet rules = {parse_rules("width:10", "width:2..100,quantile:2..100"), width_rule(10)};
  constexpr std::uint32_t kTiles = 64;
  Plan plan;
  plan.replicates = kTiles * kTile;
  const SliceLayout layout = lay_out_rows(bin_slice(rules, profile, false), plan, 0);
  const auto resampler = resampler_of(*backend);
  resampler->start(layout.plan, 1);
  while (state.KeepRunning()) {
    resampler->make_totals({0, kTiles}, [](double) {});
    resampler->sweep(SweepPass::main, kTiles, {0, kTiles});
    benchmark::DoNotOptimize(resampler->fetch_folded().spans.data());  // It waits for a GPU.
  }
  count_as(state, "bin-replicates",
           static_cast<double>(layout.plan.bin_spans.size()) * kTiles * kTile);
}

BENCHMARK(cluster_kernel)
    ->ArgNames({"gpu", "cells"})
    ->ArgsProduct({{0, 1}, {100, 5000}})
    ->UseRealTime();
BENCHMARK(cluster_weights_alone)->UseRealTime();
BENCHMARK(sort_and_bin)->ArgName("gpu")->DenseRange(0, 1)->UseRealTime();
BENCHMARK(sweep_kernel)->ArgName("gpu")->DenseRange(0, 1)->UseRealTime();

}  // namespace
}  // namespace calsweep
