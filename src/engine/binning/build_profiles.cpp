// From stored forecasts to profiles.
#include <algorithm>

#include "engine/binning/profile.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

using kernels::kPages;
using kernels::Segment;

/// Calls `visit(slice, key, rows)` for this rank's resolved forecasts in the page.
template <class Visit>
void for_each_resolved(const Batch& batch, std::uint32_t page, const Visit& visit) {
  const RowFormat format = batch.rows.by_page.format();
  const auto add = [&](AtomId atom, ForecastKey key, std::uint64_t rows) {
    if (!is_resolved(key)) return;
    for (const std::uint32_t slice : batch.slices_of(atom)) visit(slice, key, rows);
  };
  for (const CountedKey& counted : batch.rows.counted_in({page, 1}))
    add(counted.atom, counted.key, counted.count);
  batch.rows.by_page.read(page, batch.shelves(), [&](RowStore::Words words) {
    for (std::size_t at = 0; at < words.size(); at += format.words()) {
      const Row row = RowFormat{.atom = format.atom}.read(&words[at]);
      add(row.atom, row.key, 1);
    }
  });
}

/// Quantile edges are ranks in the whole slice, so each page must know how many come before it.
std::vector<std::uint64_t> resolved_before_pages(const Batch& batch, Workspace& work) {
  const StoredRows& rows = batch.rows;
  std::vector<std::uint64_t> before((kPages + 1) * batch.size());
  runtime::parallel_for(kPages, work.budget.threads, [&](std::uint32_t page, int) {
    std::vector<std::uint64_t> counts(batch.size());
    if (rows.by_page.format().atom) {
      for_each_resolved(batch, page, [&](std::uint32_t slice, ForecastKey, std::uint64_t more) {
        counts[slice] += more;
      });
    } else {
      std::uint64_t count = rows.by_page.rows(page) - rows.unresolved_in_page[page];
      for (const CountedKey& counted : rows.counted_in({page, 1}))
        count += is_resolved(counted.key) ? counted.count : 0;
      for (const std::uint32_t slice : batch.slices_of(0)) counts[slice] = count;
    }
    std::ranges::copy(counts, &before[(page + 1) * batch.size()]);
  });
  work.team.sum(before);
  for (std::size_t at = batch.size(); at < before.size(); ++at)
    before[at] += before[at - batch.size()];
  return before;
}

std::vector<Reach> reaches_of(const Batch& batch, Workspace& work) {
  std::vector of_threads(work.budget.threads, std::vector<Reach>(batch.size()));
  runtime::parallel_for(kPages, work.budget.threads, [&](std::uint32_t page, int worker) {
    for_each_resolved(batch, page, [&](std::uint32_t slice, ForecastKey key, std::uint64_t) {
      of_threads[worker][slice].add(tick_of(key));
    });
  });
  const auto joined = [&](const std::vector<std::vector<Reach>>& parts) {
    std::vector<Reach> whole(batch.size());
    for (const std::vector<Reach>& part : parts) {
      for (std::size_t slice = 0; slice < whole.size(); ++slice) {
        whole[slice].add(part[slice].least);
        whole[slice].add(part[slice].greatest);
      }
    }
    return whole;
  };
  return joined(work.team.gather_values(joined(of_threads)));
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
  std::vector<Tick> own_ticks;
  std::vector<kernels::IndexRange> own_tick_ranges;
  for (const Reach reach : cuts.follows_reach() ? reaches_of(batch, work) : std::vector<Reach>()) {
    const std::vector<Tick> ticks = cuts.ticks_within(reach);
    own_tick_ranges.push_back(
        {static_cast<std::uint32_t>(own_ticks.size()), static_cast<std::uint32_t>(ticks.size())});
    own_ticks.insert(own_ticks.end(), ticks.begin(), ticks.end());
  }
  if (!own_ticks.empty()) {
    plan.own_ticks = (*inputs)(own_ticks);
    plan.own_tick_ranges = (*inputs)(own_tick_ranges);
  }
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
