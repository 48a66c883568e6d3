#include "engine/bootstrap/cluster_pass.hpp"

#include <optional>

#include "engine/bootstrap/block_builder.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

struct SlicePass {
  const SliceLayout& layout;
  CellFinder finder;
  SupportCounter support;
  std::uint32_t first_total = 0;

  explicit SlicePass(const SliceWork& slice)
      : layout(slice.layout),
        finder(*slice.bins.profile, layout.part_ends, 0),
        support(slice.bins, layout) {}

  void add_terms(std::span<const ClusterEntry> entries, BlockBuilder& builder) const {
    for (const ClusterEntry& entry : entries) {
      const PartTotals part = layout.parts[entry.cell];
      // Most entries have one outcome, and which one cannot be predicted.
      const std::uint32_t happened = entry.no == 0 ? ~0U : 0U;
      builder.add(first_total + (part.no ^ ((part.no ^ part.yes) & happened)),
                  entry.no + (entry.yes & happened));
      if (std::min(entry.no, entry.yes) > 0) builder.add(first_total + part.yes, entry.yes);
    }
  }
};

/// What one thread has gathered.
struct Gathered {
  BlockBuilder builder;
  std::vector<SupportCounter::Counts> counts;
  std::vector<std::int64_t> sample_totals;
};

void sum_over_ranks(Gathered& own, runtime::Team& team) {
  team.sum_counters(own.sample_totals);
  std::vector<ClusterSums> sums;
  for (SupportCounter::Counts& counts : own.counts) {
    team.sum_counters(counts.cells);
    team.sum_counters(counts.sharing);
    sums.push_back(std::exchange(counts.sums, {}));
  }
  for (const auto& of_rank : team.gather_values(sums)) {
    for (std::size_t at = 0; at < sums.size(); ++at) own.counts[at].sums += of_rank[at];
  }
}

}  // namespace

void pass_over_clusters(const StoredRows& rows, std::span<SliceWork> slices, std::uint64_t seed,
                        BlockStore& blocks, Workspace& work) {
  std::vector<std::unique_ptr<SlicePass>> passes(slices.size());
  runtime::parallel_for(slices.size(), work.budget.threads, [&](std::size_t at, int) {
    passes[at] = std::make_unique<SlicePass>(slices[at]);
  });
  std::vector<const CellFinder*> finders;
  std::uint32_t totals = 0;
  std::uint64_t count_bytes = 1;
  for (const auto& pass : passes) {
    finders.push_back(&pass->finder);
    pass->first_total = std::exchange(totals, totals + pass->layout.plan.totals);
    count_bytes += pass->support.count_bytes();
  }
  // No wave is in memory yet, so the counts can have its share.
  work.budget.require(count_bytes, work.budget.wave, "A sweep of so many bins");
  const auto workers = static_cast<int>(
      std::min<std::uint64_t>(work.budget.threads, work.budget.wave / count_bytes));
  std::vector<std::unique_ptr<Gathered>> gathered(workers);
  runtime::parallel_for(workers, workers, [&](std::size_t at, int) {
    gathered[at] = std::make_unique<Gathered>(
        Gathered{BlockBuilder(totals, work.backend.block_shape(), blocks), {}, {}});
    for (const auto& pass : passes) gathered[at]->counts.push_back(pass->support.no_counts());
  });

  const auto add_cluster = [&](std::uint64_t hash, std::span<const ClusterEntry> all, int worker) {
    Gathered& own = *gathered[worker];
    own.builder.start_cluster(hash);
    const std::size_t half =
        kernels::random_bits(seed, kernels::RandomUse::halves, hash, 0).low & 1U;
    for (const ClusterEntry& entry : all) {
      __builtin_prefetch(&own.counts[entry.slice()].cells[entry.cell]);
    }
    for_each_slice(all, [&](std::span<const ClusterEntry> entries) {
      const SlicePass& pass = *passes[entries[0].slice()];
      pass.support.add(entries, half, own.counts[entries[0].slice()]);
      pass.add_terms(entries, own.builder);
    });
  };
  const SliceBatch batch(std::span(rows.catalog.slices).subspan(slices[0].index, slices.size()),
                         rows.catalog.atoms);
  for_each_cluster(rows, batch, finders, work, workers, add_cluster);
  runtime::parallel_for(workers, workers, [&](std::size_t at, int) {
    gathered[at]->sample_totals = gathered[at]->builder.finish();
    for (SupportCounter::Counts& counts : gathered[at]->counts) counts.settle();
  });

  Gathered& all = *gathered[0];
  for (const auto& more : std::span(gathered).subspan(1)) {
    for (std::size_t at = 0; at < totals; ++at) all.sample_totals[at] += more->sample_totals[at];
    for (std::size_t at = 0; at < slices.size(); ++at) all.counts[at] += more->counts[at];
  }
  sum_over_ranks(all, work.team);
  runtime::parallel_for(slices.size(), work.budget.threads, [&](std::size_t at, int) {
    const auto first = all.sample_totals.begin() + passes[at]->first_total;
    slices[at].layout.sample_totals.assign(first, first + slices[at].layout.plan.totals);
    slices[at].support = passes[at]->support.finish(all.counts[at]);
  });
}

}  // namespace calsweep::engine
