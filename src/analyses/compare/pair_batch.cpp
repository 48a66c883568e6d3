#include "analyses/compare/pair_batch.hpp"

#include <algorithm>
#include <set>

#include "core/contract.hpp"
#include "slicing/atom_registry.hpp"

namespace calsweep::analyses {
namespace {

static_assert(slicing::kMaxSides <= 256, "a side's number is one byte");

/// A pair's three rows, and its figures before that.
constexpr std::uint64_t kBytesInPair = 1024;

std::vector<slicing::Slice> in_catalog(std::span<const ComparedSlice> slices,
                                       const slicing::SliceCatalog& catalog) {
  std::vector<slicing::Slice> named;
  for (const ComparedSlice& slice : slices) named.push_back(catalog.slices[slice.index]);
  return named;
}

std::uint64_t counter_bytes(const kernels::PairSlice& layout) {
  return sizeof(std::uint64_t) * std::max(layout.end_total() - layout.first_total,
                                          layout.end_spread() - layout.first_spread);
}

}  // namespace

ComparedSlice::ComparedSlice(const engine::ResampledSlice& slice, const engine::StoredRows& rows)
    : index(slice.index),
      fixed_edges(slice.bins.binnings[0].rule->has_intervals()),
      weighted(rows.weighted()) {
  std::set<std::uint32_t> present;
  for (const AtomId atom : rows.catalog.slices[index].atoms) {
    if (rows.ledgers[atom].forecasts > 0) present.insert(rows.catalog.side_of_atom[atom]);
  }
  sides.assign(present.begin(), present.end());
  if (sides.size() < 2) return;
  const engine::Profile& profile = *slice.bins.profile;
  expect(profile.rows().all() < std::uint64_t{1} << 33, "two sides have under 2^32 pairs");

  std::vector<std::uint32_t> cell_ends;
  for (const engine::Binning& binning : std::span(slice.bins.binnings).first(slice.bins.reported)) {
    std::vector<std::uint32_t>& ends = bin_ends.emplace_back();
    for (const engine::Bin& bin : binning.bins) {
      if (!bin.empty()) ends.push_back(bin.to);
    }
    cell_ends.insert(cell_ends.end(), ends.begin(), ends.end());
  }
  std::ranges::sort(cell_ends);
  cell_ends.erase(std::unique(cell_ends.begin(), cell_ends.end()), cell_ends.end());
  for (const std::uint32_t end : cell_ends) last_ticks.push_back(profile.segments()[end - 1].last);
  for (std::vector<std::uint32_t>& ends : bin_ends) {
    for (std::uint32_t& end : ends) {
      end = std::ranges::upper_bound(cell_ends, end) - cell_ends.begin();
    }
  }
  layout.sides = sides.size();
  layout.cells = last_ticks.size();
  layout.bins = bin_ends[0].size();
  layout.correlation = slice.support.residuals.cluster_correlation();
  layout.weight_of_mass = profile.scale().unit;
}

std::uint64_t comparison_bytes(const kernels::PairSlice& layout) {
  // Beside the worker's counters are the sums of both passes.
  return 3 * counter_bytes(layout) + layout.signs() + layout.pairs() * kBytesInPair;
}

PairBatch::PairBatch(const engine::StoredRows& rows, std::span<ComparedSlice> slices, bool by_day,
                     std::uint64_t memory, engine::Workspace& work)
    : work_(work),
      slices_(in_catalog(slices, rows.catalog)),
      batch_(rows, slices_, work),
      workers_(workers_in(memory, slices)),
      numbers_of_sides_(slices.size() * rows.catalog.sides.size()),
      inputs_(work.backend.inputs()) {
  const std::size_t catalog_sides = rows.catalog.sides.size();
  kernels::PairSlice last = {};
  for (ComparedSlice& slice : slices) {
    for (std::size_t side = 0; side < slice.sides.size(); ++side) {
      numbers_of_sides_[layouts_.size() * catalog_sides + slice.sides[side]] = side;
    }
    kernels::PairSlice& layout = slice.layout;
    layout.first_cell = last.first_cell + last.cells;
    layout.first_pair = last.first_pair + last.pairs();
    layout.first_sign = last.first_sign + last.signs();
    layout.first_total = last.end_total();
    layout.first_spread = last.end_spread();
    layouts_.push_back(last = layout);
    cells_.add_slice(slice.last_ticks);
    for (std::uint32_t bin = 0; bin < layout.bins; ++bin) {
      bin_of_cell_.resize(layout.first_cell + slice.bin_ends[0][bin], bin);
    }
  }
  kernels::Inputs& inputs = *inputs_;
  cell_map_ = cells_.on(inputs);
  pass_ = {inputs(layouts_),
           inputs(rows.catalog.side_of_atom),
           inputs(numbers_of_sides_),
           static_cast<std::uint32_t>(catalog_sides),
           inputs(bin_of_cell_),
           by_day,
           rows.weighted()};
}

/// Each worker has counters, and room for the largest bucket of clusters on any rank.
int PairBatch::workers_in(std::uint64_t memory, std::span<const ComparedSlice> slices) const {
  std::uint64_t first_worker = 0, other_worker = 0;
  for (const ComparedSlice& slice : slices) {
    first_worker += slice.bytes();
    other_worker += counter_bytes(slice.layout);
  }
  const std::uint64_t lists = batch_.keys_in_largest_bucket() * kernels::PairPass::kBytesInKey;
  // `memory` is the least of any rank.
  work_.budget.require_wave(first_worker + lists + (work_.budget.wave - memory),
                            lists > first_worker ? "A comparison with such large clusters"
                                                 : "A comparison of so many pairs");
  const std::uint64_t others = (memory - first_worker - lists) / (other_worker + lists);
  return static_cast<int>(std::min<std::uint64_t>(work_.sizes.workers, 1 + others));
}

std::vector<std::uint64_t> PairBatch::count_totals() {
  return count(pass_, layouts_.back().end_total());
}

std::vector<std::uint64_t> PairBatch::count_spreads(const std::vector<kernels::PairCentre>& centres,
                                                    const std::vector<std::int8_t>& signs) {
  const auto inputs = work_.backend.inputs();
  kernels::PairPass pass = pass_;
  pass.centres = (*inputs)(centres);
  pass.signs = (*inputs)(signs);
  return count(pass, layouts_.back().end_spread());
}

std::vector<std::uint64_t> PairBatch::count(const kernels::PairPass& pass, std::uint64_t counters) {
  const auto workers = std::span(work_.workers).first(workers_);
  for (const auto& worker : workers) worker->clear_counters(counters);
  batch_.for_each_cluster_shard(
      workers_, false, [&](const kernels::Shard& shard, kernels::IndexRange, int at) {
        workers[at]->count_pairs(pass, shard, batch_.slice_map(), cell_map_);
      });
  std::vector<std::uint64_t> sums(counters);
  for (const auto& worker : workers) {
    std::ranges::transform(sums, worker->counters(counters), sums.begin(), std::plus());
  }
  work_.team.sum(sums);
  return sums;
}

}  // namespace calsweep::analyses
