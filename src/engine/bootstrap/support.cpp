#include "engine/bootstrap/support.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "core/ratios.hpp"

namespace calsweep::engine {
namespace {

/// So many clusters of that size have fewer than 2^32 pairs.
constexpr std::uint32_t kRecentClusters = 1 << 15;
constexpr std::uint32_t kSmallCluster = 512;

UInt128 squared(std::int64_t value) { return static_cast<UInt128>(Int128{value} * value); }

/// For types that hold nothing but 64-bit counters.
template <class T>
void add_counters(T& sums, const T& more) {
  std::array<std::uint64_t, sizeof(T) / 8> values, added;
  std::memcpy(values.data(), &sums, sizeof(T));
  std::memcpy(added.data(), &more, sizeof(T));
  for (std::size_t at = 0; at < values.size(); ++at) values[at] += added[at];
  std::memcpy(&sums, values.data(), sizeof(T));
}

/// 1 less the share of mixed pairs in clusters, over what independent outcomes would give.
double outcome_correlation(const ClusterSums& sums, const kernels::Segment& whole) {
  const double rate = ratio(whole.yes.count, whole.count());
  const double expected =
      static_cast<double>(sums.size_squares - whole.count()) * rate * (1 - rate);
  if (!(expected > 0)) return 1;
  return std::clamp(1 - static_cast<double>(sums.mixed_pairs) / expected, 0.0, 1.0);
}

}  // namespace

void ClusterSums::operator+=(const ClusterSums& more) {
  clusters += more.clusters;
  size_squares += more.size_squares;
  mixed_pairs += more.mixed_pairs;
  z_term_squares += more.z_term_squares;
  z_root_squares += more.z_root_squares;
}

Support row_support(const SliceBins& bins) {
  Support support;
  support.sums.clusters = support.sums.size_squares = bins.profile->whole().count();
  for (std::size_t span = 0; span < bins.spans.size(); ++span) {
    const std::uint64_t count = bins.sums(span).count();
    support.spans.push_back({count, static_cast<double>(count)});
  }
  return support;
}

SupportCounter::SupportCounter(const SliceBins& bins, const SliceLayout& layout)
    : bins_(bins), layout_(layout) {
  const std::span<const Binning> rules = bins.binnings;
  for (std::size_t first = 0; first < rules.size(); first += kernels::kRuleTile) {
    tiles_.push_back(
        make_tile(rules.subspan(first, std::min(kernels::kRuleTile, rules.size() - first))));
    tiles_.back().first_sharing = sharing_size_;
    sharing_size_ += tiles_.back().bins.size();
  }
}

SupportCounter::RuleTile SupportCounter::make_tile(std::span<const Binning> rules) const {
  RuleTile tile;
  kernels::CellBins current = {};
  for (const std::uint32_t end : layout_.part_ends) {
    bool is_new = tile.bins.empty();
    for (std::size_t rule = 0; rule < rules.size(); ++rule) {
      for (; rules[rule].bins[current.bin[rule]].to < end; ++current.bin[rule]) is_new = true;
    }
    if (is_new) tile.bins.push_back(current);
    tile.coarse_cell.push_back(static_cast<std::uint32_t>(tile.bins.size() - 1));
  }
  return tile;
}

void SupportCounter::Counts::settle() {
  for (std::size_t at = 0; at < sharing.size(); ++at) {
    const kernels::NarrowSharing recent = std::exchange(recent_sharing[at], {});
    for (std::size_t rule = 0; rule < kernels::kRuleTile; ++rule) {
      sharing[at].pairs[rule] += recent.pairs[rule];
      sharing[at].repeats[rule] += recent.repeats[rule];
    }
  }
  recent_clusters = 0;
}

void SupportCounter::Counts::operator+=(const Counts& more) {
  sums += more.sums;
  for (std::size_t at = 0; at < cells.size(); ++at) add_counters(cells[at], more.cells[at]);
  for (std::size_t at = 0; at < sharing.size(); ++at) add_counters(sharing[at], more.sharing[at]);
}

SupportCounter::Counts SupportCounter::no_counts() const {
  return {{},
          std::vector<CellCounts>(layout_.parts.size()),
          std::vector<kernels::WideSharing>(sharing_size_),
          std::vector<kernels::NarrowSharing>(sharing_size_),
          0,
          {}};
}

std::size_t SupportCounter::count_bytes() const {
  return layout_.parts.size() * sizeof(CellCounts) +
         sharing_size_ * (sizeof(kernels::WideSharing) + sizeof(kernels::NarrowSharing));
}

void SupportCounter::add(std::span<const ClusterEntry> entries, std::size_t half,
                         Counts& counts) const {
  ClusterEntry sum = {};
  counts.scratch.clear();
  for (const ClusterEntry& entry : entries) {
    sum += entry;
    CellCounts& cell = counts.cells[entry.cell];
    ++cell.entries;
    cell.size_squares += std::uint64_t{entry.count()} * entry.count();
    cell.count += half * entry.count();
    cell.events += half * entry.yes;
    cell.ticks += half * entry.ticks;
    counts.scratch.push_back({entry.cell, entry.count()});
  }
  counts.sums += {1, squared(sum.count()), UInt128{sum.no} * sum.yes, squared(sum.z_term),
                  squared(sum.z_root)};
  if (entries.size() == 1) return;
  const auto add_sharing = [&](auto& sharing) {
    for (const RuleTile& tile : tiles_) {
      kernels::simd::add_sharing(counts.scratch, tile.coarse_cell.data(), tile.bins.data(),
                                 &sharing[tile.first_sharing]);
    }
  };
  if (sum.count() > kSmallCluster) return add_sharing(counts.sharing);
  add_sharing(counts.recent_sharing);
  if (++counts.recent_clusters == kRecentClusters) counts.settle();
}

SegmentRange SupportCounter::parts_of(std::size_t span) const {
  const auto parts_before = [&ends = layout_.part_ends](std::uint32_t segment) {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(ends, segment) - ends.begin());
  };
  return {parts_before(bins_.spans[span].from), parts_before(bins_.spans[span].to)};
}

Support SupportCounter::finish(const Counts& counts) const {
  if (counts.sums.size_squares > std::numeric_limits<std::uint64_t>::max()) refuse_huge_cluster();
  Support support = {true,
                     counts.sums,
                     outcome_correlation(counts.sums, bins_.profile->whole()),
                     std::vector<SpanSupport>(bins_.spans.size()),
                     {}};
  std::vector<CellCounts> before(counts.cells.size() + 1);
  for (std::size_t cell = 0; cell < counts.cells.size(); ++cell) {
    add_counters(before[cell + 1] = before[cell], counts.cells[cell]);
  }
  for (std::size_t rule = 0; rule < bins_.binnings.size(); ++rule) {
    const RuleTile& tile = tiles_[rule / kernels::kRuleTile];
    for (const Bin& bin : bins_.binnings[rule].bins) {
      if (bin.empty() || support.spans[bin.span].clusters > 0) continue;
      const SegmentRange cells = parts_of(bin.span);
      std::uint64_t clusters = before[cells.to].entries - before[cells.from].entries;
      std::uint64_t squares = before[cells.to].size_squares - before[cells.from].size_squares;
      for (auto at = tile.coarse_cell[cells.from]; at <= tile.coarse_cell[cells.to - 1]; ++at) {
        clusters -= counts.sharing[tile.first_sharing + at].repeats[rule % kernels::kRuleTile];
        squares += 2 * counts.sharing[tile.first_sharing + at].pairs[rule % kernels::kRuleTile];
      }
      const std::uint64_t count = bins_.sums(bin.span).count();
      const double design_effect = 1 + support.correlation * (ratio(squares, count) - 1);
      support.spans[bin.span] = {
          clusters, clusters == 1 ? 1 : std::max(1.0, static_cast<double>(count) / design_effect)};
    }
  }
  for (std::size_t span = 0; span < bins_.primary_spans; ++span) {
    const CellCounts& low = before[parts_of(span).from];
    const CellCounts& high = before[parts_of(span).to];
    const Sums both = bins_.sums(span);
    const std::uint64_t count = high.count - low.count;
    const std::uint64_t events = high.events - low.events;
    // The sum is within 2^63 of what the span's mean probability gives, which undoes any wrap.
    const UInt128 near = both.ticks() / both.count() * count;
    const UInt128 ticks =
        near + static_cast<std::int64_t>(high.ticks - low.ticks - static_cast<std::uint64_t>(near));
    const auto half = [](std::uint64_t rows, std::uint64_t yes, UInt128 sum) {
      return BinSums{static_cast<double>(rows), static_cast<double>(yes), mean_of_ticks(sum, 1)};
    };
    support.halves.push_back(
        {half(both.count() - count, both.yes.count - events, both.ticks() - ticks),
         half(count, events, ticks)});
  }
  return support;
}

}  // namespace calsweep::engine
