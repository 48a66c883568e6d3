#include "analyses/compare/compare.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyses/compare/leaderboard.hpp"
#include "analyses/compare/pair_intervals.hpp"
#include "analyses/compare/pair_rows.hpp"
#include "analyses/slice_name.hpp"
#include "core/contract.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::analyses {
namespace {

using SliceOfPairs = std::vector<PairFigures>;

std::string pairs_name(std::size_t slice) { return fmt::format("pairs-{}", slice); }

/// Calls `visit(slice, estimates)` for each pair, from many threads at once.
void for_each_pair(std::span<const ComparedSlice> slices, std::span<const std::uint64_t> totals,
                   int threads, const std::function<void(std::size_t, PairEstimates&&)>& visit) {
  std::vector<std::pair<std::size_t, std::uint32_t>> firsts;
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    for (std::uint32_t side = 1; side < slices[slice].layout.sides; ++side) {
      firsts.emplace_back(slice, side - 1);
    }
  }
  runtime::parallel_for(firsts.size(), threads, [&](std::size_t at, int) {
    const auto [slice, first] = firsts[at];
    for (std::uint32_t second = first + 1; second < slices[slice].layout.sides; ++second) {
      visit(slice, PairEstimates(slices[slice], {first, second}, totals));
    }
  });
}

void set_signs(const PairEstimates& estimates, std::vector<std::int8_t>& signs) {
  for (std::size_t side = 0; side < 2; ++side) {
    const std::vector<std::int64_t> residuals = estimates.residuals(side, 0);
    for (std::uint32_t bin = 0; bin < residuals.size(); ++bin) {
      signs[estimates.slice.layout.first_sign + estimates.bin_place(side, bin)] =
          static_cast<std::int8_t>(std::clamp<std::int64_t>(residuals[bin], -1, 1));
    }
  }
}

std::vector<SliceOfPairs> compare_batch(const engine::StoredRows& rows,
                                        std::span<ComparedSlice> slices, const Plan& plan,
                                        std::uint64_t memory, engine::Workspace& work) {
  PairBatch batch(rows, slices, plan.pair_by.empty(), memory, work);
  const std::vector<std::uint64_t> totals = batch.count_totals();
  std::vector<SliceOfPairs> figures;
  for (const ComparedSlice& slice : slices) figures.emplace_back(slice.layout.pairs());
  const kernels::PairSlice& last = slices.back().layout;
  std::vector<kernels::PairCentre> centres(last.first_pair + last.pairs());
  std::vector<std::int8_t> signs(last.first_sign + last.signs());
  for_each_pair(slices, totals, work.budget.threads, [&](std::size_t slice, const auto& own) {
    figures[slice][own.pair] = own.figures();
    centres[own.slice.layout.first_pair + own.pair] = own.centre();
    set_signs(own, signs);
  });

  const std::vector<std::uint64_t> spreads = batch.count_spreads(centres, signs);
  const Level level(1 - plan.confidence);
  for_each_pair(slices, totals, work.budget.threads, [&](std::size_t slice, const auto& own) {
    add_intervals(own, spreads, level, figures[slice][own.pair]);
  });
  return figures;
}

}  // namespace

Comparisons compare_sides(const engine::StoredRows& rows,
                          std::span<const engine::ResampledSlice> slices, const Plan& plan,
                          runtime::Checkpoint& checkpoint, engine::Workspace& work) {
  work.monitor.phase("compare");
  // No wave is being made, so the pairs can have its share. All ranks must batch alike.
  const std::uint64_t memory = std::ranges::min(work.team.gather_values(work.budget.wave));
  Comparisons tables;
  const auto add_rows = [&](const ComparedSlice& slice, const SliceOfPairs& pairs) {
    const std::size_t at = slice.index - slices[0].index;
    tables.pairs[at].rows = comparison_rows(slice, pairs, rows.catalog, plan);
    tables.leaderboard[at].rows = leaderboard_rows(slice, pairs, rows.catalog, plan.confidence);
  };
  std::vector<ComparedSlice> batch;
  std::uint64_t batch_bytes = 0;
  const auto finish_batch = [&] {
    if (batch.empty()) return;
    const std::vector<SliceOfPairs> figures = compare_batch(rows, batch, plan, memory, work);
    for (std::size_t at = 0; at < batch.size(); ++at) {
      checkpoint.save(pairs_name(batch[at].index), runtime::pack(figures[at]));
      add_rows(batch[at], figures[at]);
    }
    batch.clear();
    batch_bytes = 0;
  };
  for (const engine::ResampledSlice& resampled : slices) {
    tables.pairs.push_back({name_of(rows.catalog.slices[resampled.index]), {}});
    tables.leaderboard.push_back({tables.pairs.back().name, {}});
    ComparedSlice slice(resampled, rows);
    if (slice.sides.size() < 2) continue;
    if (!resampled.bins.profile->has_weight()) {
      add_rows(slice, SliceOfPairs(slice.layout.pairs()));
    } else if (const auto saved = checkpoint.load(pairs_name(slice.index))) {
      const auto pairs = runtime::unpack<SliceOfPairs>(*saved);
      expect(pairs.size() == slice.layout.pairs(), "a checkpoint has the pairs of its slices");
      add_rows(slice, pairs);
    } else {
      // Half is left for the rows of the clusters.
      if ((batch_bytes + slice.bytes()) * work.budget.threads > memory / 2) finish_batch();
      batch_bytes += slice.bytes();
      batch.push_back(std::move(slice));
    }
  }
  finish_batch();
  return tables;
}

}  // namespace calsweep::analyses
