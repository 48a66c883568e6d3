#include "analyses/compare/compare.hpp"

#include <fmt/core.h>

#include <set>

#include "analyses/compare/pairs.hpp"
#include "engine/bootstrap/waves.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::analyses {
namespace {

SlicePairs pairs_of(const engine::SliceWork& slice, const engine::StoredRows& rows) {
  std::set<std::uint32_t> sides;
  for (const slicing::AtomId atom : rows.catalog.slices[slice.index].atoms) {
    if (rows.ledgers[atom].forecasts > 0) sides.insert(rows.catalog.side_of_atom[atom]);
  }
  SlicePairs pairs;
  pairs.slice = &slice;
  pairs.sides.assign(sides.begin(), sides.end());
  for (const engine::Bin& bin : slice.bins.binnings[0].bins) pairs.bins += bin.empty() ? 0 : 1;
  return pairs;
}

std::uint64_t bytes_of(const SlicePairs& pairs, const Plan& plan, int threads) {
  return pairs.pairs() * (threads * (2 * pairs.cells() * sizeof(Int128) + sizeof(PairSums)) +
                          engine::replicate_bytes(plan, 0, 0)) +
         pairs.totals() * (sizeof(kernels::Moments) + threads * 32);
}

void resample_pairs(const engine::StoredRows& rows, std::span<SlicePairs> slices, const Plan& plan,
                    kernels::Resampler& resampler, runtime::Checkpoint& checkpoint,
                    engine::Workspace& work) {
  kernels::SweepPlan sizes;
  runtime::Checkpoint::States<SlicePairs> states;
  for (SlicePairs& slice : slices) {
    slice.first_total = std::exchange(sizes.totals, sizes.totals + slice.totals());
    states.emplace_back(fmt::format("pairs-{}", slice.slice->index), &slice);
  }
  if (sizes.totals == 0) return;
  engine::BlockStore blocks(work);
  pass_over_pairs(rows, slices, blocks, work);
  checkpoint.keep(states, [&](const auto& after_wave) {
    engine::Waves waves(sizes, {&blocks, {}}, static_cast<std::uint32_t>(plan.replicates),
                        resampler, work);
    const std::uint32_t first =
        std::ranges::min_element(slices, {}, &SlicePairs::next_tile)->next_tile;
    waves.totals(
        first, waves.tiles(), [&](kernels::Wave wave, std::span<const std::int64_t> totals) {
          runtime::parallel_for(slices.size(), work.budget.threads, [&](std::size_t at, int) {
            for (std::size_t tile = 0; tile < wave.tiles; ++tile) {
              fold_pairs(
                  slices[at], wave.first_tile + tile,
                  totals.data() + (tile * sizes.totals + slices[at].first_total) * kernels::kTile,
                  plan);
            }
          });
          after_wave();
        });
  });
}

}  // namespace

std::vector<std::vector<ComparisonRow>> compare_sides(
    const engine::StoredRows& rows, std::span<const engine::SliceWork> slices, const Plan& plan,
    kernels::Resampler& resampler, runtime::Checkpoint& checkpoint, engine::Workspace& work) {
  constexpr std::size_t kTotalsInBatch = 8192;
  work.monitor.phase("compare");
  std::vector<std::vector<ComparisonRow>> result;
  while (result.size() < slices.size()) {
    std::vector<SlicePairs> batch;
    std::size_t sides = 0;
    std::size_t totals = 0;
    std::uint64_t bytes = 0;
    for (const engine::SliceWork& slice : slices.subspan(result.size())) {
      SlicePairs pairs = pairs_of(slice, rows);
      sides += pairs.sides.size();
      totals += pairs.totals();
      bytes += bytes_of(pairs, plan, work.budget.threads);
      const bool fits = sides <= kernels::kMaxBatchSlices && totals <= kTotalsInBatch &&
                        bytes <= work.budget.slices / 2;
      if (!fits && !batch.empty()) break;
      work.budget.require(bytes, work.budget.slices / 2, "A comparison of so many pairs");
      batch.push_back(std::move(pairs));
    }
    resample_pairs(rows, batch, plan, resampler, checkpoint, work);
    for (const SlicePairs& pairs : batch)
      result.push_back(describe_pairs(pairs, rows.catalog, plan));
  }
  return result;
}

}  // namespace calsweep::analyses
