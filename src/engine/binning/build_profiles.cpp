// From stored forecasts to profiles.
#include <algorithm>

#include "engine/binning/profile.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

using kernels::kPages;
using kernels::Segment;

/// Quantile edges are ranks in the whole slice, so each page must know how many come before it.
std::vector<std::uint64_t> resolved_before_pages(const Batch& batch, Workspace& work) {
  const StoredRows& rows = batch.rows;
  const RowFormat format = rows.by_page.format();
  std::vector<std::uint64_t> before((kPages + 1) * batch.size());
  runtime::parallel_for(kPages, work.budget.threads, [&](std::uint32_t page, int) {
    std::uint64_t* counts = &before[(page + 1) * batch.size()];
    const auto add = [&](AtomId atom, std::uint64_t count) {
      for (const std::uint32_t slice : batch.slices_of(atom)) counts[slice] += count;
    };
    for (const CountedKey& counted : rows.counted_in({page, 1})) {
      if (is_resolved(counted.key)) add(counted.atom, counted.count);
    }
    if (!format.atom) return add(0, rows.by_page.rows(page) - rows.unresolved_in_page[page]);
    rows.by_page.read(page, batch.shelves(), [&](RowStore::Words words) {
      for (std::size_t at = 0; at < words.size(); at += format.words()) {
        const Row row = format.read(&words[at]);
        add(row.atom, is_resolved(row.key) ? 1 : 0);
      }
    });
  });
  work.team.sum(before);
  for (std::size_t at = batch.size(); at < before.size(); ++at)
    before[at] += before[at - batch.size()];
  return before;
}

/// One slice's, in order of probability.
kernels::Segments segments_of(std::size_t slice, std::span<const kernels::Segments> shards) {
  std::vector<std::pair<const kernels::Segments*, std::size_t>> places;
  for (const kernels::Segments& shard : shards) {
    auto own = std::ranges::lower_bound(shard.masses, slice, {}, &Segment::slice);
    for (; own != shard.masses.end() && own->slice == slice; ++own) {
      places.emplace_back(&shard, own - shard.masses.begin());
    }
  }
  // Ranks own the pages in turn.
  const auto start_of = [](const auto& place) { return place.first->masses[place.second].start; };
  if (!std::ranges::is_sorted(places, {}, start_of)) std::ranges::sort(places, {}, start_of);
  kernels::Segments segments;
  segments.masses.reserve(places.size());
  for (const auto& [shard, at] : places) {
    segments.masses.push_back(shard->masses[at]);
    if (!shard->weights.empty()) segments.weights.push_back(shard->weights[at]);
  }
  return segments;
}

}  // namespace

std::vector<Profile> build_profiles(const Batch& batch, const CutList& cuts, Workspace& work) {
  const auto inputs = work.backend.inputs();
  const std::vector<std::uint64_t> resolved_before = resolved_before_pages(batch, work);
  kernels::CutPlan plan = cuts.on(*inputs);
  plan.resolved_before = (*inputs)(resolved_before);
  plan.slices = batch.slice_map().slices;
  for (const auto& worker : work.workers) worker->start_binning(batch.slice_map(), plan);
  std::vector<kernels::Segments> shards(kPages);
  batch.for_each_page_shard(
      [&](const kernels::Shard& shard, kernels::IndexRange pages, int worker) {
        shards[pages.first] = work.workers[worker]->bin(shard, pages, batch.rows.counted_in(pages));
      });
  std::erase_if(shards, [](const auto& segments) { return segments.masses.empty(); });
  if (work.team.size() > 1) {
    for (auto& of_rank : work.team.gather_values(std::exchange(shards, {}))) {
      std::ranges::move(of_rank, std::back_inserter(shards));
    }
  }

  std::vector<Profile> profiles(batch.size());
  runtime::parallel_for(batch.size(), work.budget.threads, [&](std::size_t slice, int) {
    profiles[slice] = Profile(segments_of(slice, shards), batch.rows.ledger_of(batch[slice]),
                              batch.rows.scale_of(batch[slice]));
  });
  return profiles;
}

}  // namespace calsweep::engine
