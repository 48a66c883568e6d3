#include "engine/bootstrap/support.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/ratios.hpp"
#include "engine/residuals/residual_terms.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

using kernels::kRulesInGroup;
using kernels::ZTerms;

/// The lists that a SupportPass reads.
struct SupportLists {
  std::vector<kernels::SupportSlice> slices;
  std::uint64_t cell_pairs = 0;
  std::vector<std::int64_t> group_origins;
  std::vector<std::uint32_t> range_of_cell;
  std::vector<kernels::RangeBins> range_bins;
  std::vector<ZTerms> z_terms;
  std::vector<kernels::ResidualSlice> residual_slices;
  std::vector<kernels::TotalPlace> places;
  std::vector<kernels::RowTerms> row_terms;

  void add_residuals(const ResidualTerms& terms, const SliceBins& bins, const SliceLayout& layout) {
    residual_slices.push_back(terms.constants());
    for (kernels::TotalPlace place : terms.places(layout.cell_ends, bins.binnings[0])) {
      place.terms += static_cast<std::uint32_t>(row_terms.size());
      places.push_back(place);
    }
    row_terms.insert(row_terms.end(), terms.terms().begin(), terms.terms().end());
  }

  void add_slice(const SliceBins& bins, const SliceLayout& layout) {
    const std::span<const Binning> rules = bins.binnings;
    // A table of pairs must be small, and worth clearing and reading.
    constexpr std::uint32_t kMostPairedCells = 128;
    auto cells = static_cast<std::uint32_t>(layout.cell_ends.size());
    if (cells > kMostPairedCells ||
        bins.profile->whole().count() < std::uint64_t{4} * cells * cells)
      cells = 0;
    slices.push_back({{static_cast<std::uint32_t>(group_origins.size()), 0},
                      {static_cast<std::uint32_t>(z_terms.size() / 2), cells},
                      std::exchange(cell_pairs, cell_pairs + std::uint64_t{cells} * cells)});
    for (std::size_t first = 0; first < rules.size(); first += kRulesInGroup) {
      add_group(rules.subspan(first, std::min<std::size_t>(kRulesInGroup, rules.size() - first)),
                layout);
    }
    for (std::size_t total = 0; total < layout.mean_ticks.size(); ++total) {
      const double p = layout.mean_ticks[total] * 1e-9;
      const double lean = (1 - 2 * p) * ZTerms::kOne;
      z_terms.push_back(
          {static_cast<std::int32_t>(std::rint(lean * (static_cast<double>(total % 2) - p))),
           static_cast<std::int32_t>(std::rint(lean * std::sqrt(p * std::fabs(1 - p))))});
    }
  }

  void add_group(std::span<const Binning> rules, const SliceLayout& layout) {
    ++slices.back().groups.size;
    group_origins.push_back(std::ssize(range_of_cell) - std::ssize(z_terms) / 2);
    kernels::RangeBins current = {};
    for (const std::uint32_t end : layout.cell_ends) {
      bool is_new = end == layout.cell_ends[0];
      for (std::size_t rule = 0; rule < rules.size(); ++rule) {
        for (; rules[rule].bins[current.bin[rule]].to < end; ++current.bin[rule]) is_new = true;
      }
      if (is_new) range_bins.push_back(current);
      range_of_cell.push_back(static_cast<std::uint32_t>(range_bins.size() - 1));
    }
  }
};

/// One slice's share of the pass's counters.
class SliceCounts {
 public:
  SliceCounts(const SliceBins& bins, const SliceLayout& layout, const SupportLists& lists,
              const kernels::SupportPass& pass, const std::uint64_t* counters, std::size_t slice)
      : bins_(bins),
        layout_(layout),
        lists_(lists),
        place_(lists.slices[slice]),
        sums_(reinterpret_cast<const kernels::ClusterCounts*>(counters +
                                                              pass.first_slice_counter())[slice]),
        totals_(
            reinterpret_cast<const kernels::TotalCounts*>(counters + pass.first_total_counter()) +
            2 * place_.paired_cells.first),
        overlaps_(reinterpret_cast<const kernels::Overlap*>(counters)),
        residual_counts_(reinterpret_cast<const kernels::ResidualCounts*>(
            counters + pass.first_residual_counter())[slice]) {
    for (std::size_t total = 0; total < layout.mean_ticks.size(); ++total) {
      const std::uint64_t lone = totals_[total].lone_rows;
      const ZTerms z = lists.z_terms[2 * place_.paired_cells.first + total];
      sums_.clusters += lone;
      add(sums_.size_squares, lone);
      add(sums_.z_term_squares, Int128{lone} * z.term * z.term);
      add(sums_.z_root_squares, Int128{lone} * z.root * z.root);
    }
    sum_pairs_within(
        reinterpret_cast<const kernels::CellPair*>(counters + pass.first_pair_counter()) +
        place_.first_pair);
  }

  [[nodiscard]] Support support(const ResidualTerms& terms) const {
    if (sums_.size_squares.value() > std::numeric_limits<std::uint64_t>::max()) {
      kernels::refuse_huge_cluster();
    }
    const Residuals residuals = terms.of_clusters(residual_counts_, lone_rows(terms));
    Support support = {
        true,
        sums_.clusters,
        static_cast<double>(sums_.size_squares.value()),
        static_cast<double>(sums_.z_term_squares.value()) / ZTerms::kOne / ZTerms::kOne,
        static_cast<double>(sums_.z_root_squares.value()) / ZTerms::kOne / ZTerms::kOne,
        sums_.with_both_outcomes,
        residuals.bin_correlation(),
        residuals,
        std::vector<SpanSupport>(bins_.spans.size()),
        {}};
    for (std::size_t rule = 0; rule < bins_.binnings.size(); ++rule) {
      for (const Bin& bin : bins_.binnings[rule].bins) {
        if (bin.empty() || support.spans[bin.span].clusters > 0) continue;
        support.spans[bin.span] = span_support(bin.span, rule, support.correlation);
      }
    }
    for (std::size_t span = 0; span < bins_.primary_spans; ++span)
      support.halves.push_back(halves(span));
    return support;
  }

 private:
  [[nodiscard]] std::vector<std::uint64_t> lone_rows(const ResidualTerms& terms) const {
    const kernels::TotalPlace* places = lists_.places.data() + 2 * place_.paired_cells.first;
    std::vector<std::uint64_t> rows(terms.terms().size());
    for (std::size_t total = 0; total < layout_.mean_ticks.size(); ++total) {
      rows[places[total].terms - places[0].terms] += totals_[total].lone_rows;
    }
    return rows;
  }

  /// Gives [first][last] the sums over all pairs of cells from the first to the last.
  void sum_pairs_within(const kernels::CellPair* table) {
    const std::size_t cells = place_.paired_cells.size;
    within_.resize(cells * (cells + 1));
    for (std::size_t first = cells; first-- > 0;) {
      kernels::CellPair from_first = {};
      for (std::size_t last = first; last < cells; ++last) {
        const kernels::CellPair& later = within_[(first + 1) * cells + last];
        from_first.pairs += table[first * cells + last].pairs;
        from_first.repeats += table[first * cells + last].repeats;
        within_[first * cells + last] = {from_first.pairs + later.pairs,
                                         from_first.repeats + later.repeats};
      }
    }
  }

  [[nodiscard]] SegmentRange cells_of(std::size_t span) const {
    const auto cells_before = [&ends = layout_.cell_ends](std::uint32_t segment) {
      return static_cast<std::uint32_t>(std::ranges::upper_bound(ends, segment) - ends.begin());
    };
    return {cells_before(bins_.spans[span].from), cells_before(bins_.spans[span].to)};
  }

  [[nodiscard]] SpanSupport span_support(std::size_t span, std::size_t rule,
                                         double correlation) const {
    const SegmentRange cells = cells_of(span);
    std::uint64_t clusters = 0;
    std::uint64_t squares = 0;
    for (std::size_t total = 2 * cells.from; total < 2 * cells.to; ++total) {
      clusters += totals_[total].lone_rows + totals_[total].entries;
      squares += totals_[total].lone_rows + totals_[total].size_squares;
    }
    if (!within_.empty()) {
      const kernels::CellPair within =
          within_[cells.from * place_.paired_cells.size + cells.to - 1];
      clusters -= within.repeats;
      squares += 2 * within.pairs;
    }
    const std::int64_t origin = lists_.group_origins[place_.groups.first + rule / kRulesInGroup];
    const std::uint32_t* ranges = &lists_.range_of_cell[origin + place_.paired_cells.first];
    for (std::uint32_t range = ranges[cells.from]; range <= ranges[cells.to - 1]; ++range) {
      clusters -= overlaps_[range].repeats[rule % kRulesInGroup];
      squares += 2 * overlaps_[range].pairs[rule % kRulesInGroup];
    }
    const std::uint64_t count = bins_.sums(span).count();
    const double design_effect = 1 + correlation * (ratio(squares, count) - 1);
    return {clusters,
            clusters == 1 ? 1 : std::max(1.0, static_cast<double>(count) / design_effect)};
  }

  /// Rows count at their totals' means, which are then moved to the span's exact mean.
  [[nodiscard]] std::array<BinSums, 2> halves(std::size_t span) const {
    const SegmentRange cells = cells_of(span);
    const Sums both = bins_.sums(span);
    std::uint64_t count = 0, events = 0;
    Int128 ticks = 0;
    auto missed_ticks = static_cast<Int128>(both.ticks());
    for (std::size_t total = 2 * cells.from; total < 2 * cells.to; ++total) {
      count += totals_[total].second_half;
      events += totals_[total].second_half * (total % 2);
      ticks += Int128{totals_[total].second_half} * layout_.mean_ticks[total];
      missed_ticks -= Int128{layout_.sample_totals[total]} * layout_.mean_ticks[total];
    }
    ticks += missed_ticks * count / both.count();
    const auto half = [](std::uint64_t rows, std::uint64_t yes, Int128 sum) {
      return BinSums{static_cast<double>(rows), static_cast<double>(yes), mean_of_ticks(sum, 1)};
    };
    return {half(both.count() - count, both.yes.count - events,
                 static_cast<Int128>(both.ticks()) - ticks),
            half(count, events, ticks)};
  }

  const SliceBins& bins_;
  const SliceLayout& layout_;
  const SupportLists& lists_;
  kernels::SupportSlice place_;
  kernels::ClusterCounts sums_;
  const kernels::TotalCounts* totals_;
  const kernels::Overlap* overlaps_;
  const kernels::ResidualCounts& residual_counts_;
  std::vector<kernels::CellPair> within_;
};

}  // namespace

Support row_support(const SliceBins& bins) {
  Support support;
  support.clusters = bins.profile->whole().count();
  support.size_squares = static_cast<double>(support.clusters);
  support.residuals = ResidualTerms(bins, false).of_rows();
  for (std::size_t span = 0; span < bins.spans.size(); ++span) {
    const std::uint64_t count = bins.sums(span).count();
    support.spans.push_back({count, static_cast<double>(count)});
  }
  return support;
}

std::vector<Support> cluster_support(const Batch& batch, std::span<const SliceBins> bins,
                                     std::span<const SliceLayout> layouts, std::uint64_t seed,
                                     Workspace& work, const EntryTask& also) {
  std::vector<ResidualTerms> terms(bins.size());
  runtime::parallel_for(bins.size(), work.budget.threads,
                        [&](std::size_t at, int) { terms[at] = ResidualTerms(bins[at], true); });
  Cells cells;
  SupportLists lists;
  for (std::size_t at = 0; at < bins.size(); ++at) {
    std::vector<Tick> last_ticks;
    for (const std::uint32_t end : layouts[at].cell_ends) {
      last_ticks.push_back(bins[at].profile->segments()[end - 1].last);
    }
    cells.add_slice(last_ticks);
    lists.add_slice(bins[at], layouts[at]);
    lists.add_residuals(terms[at], bins[at], layouts[at]);
  }
  const auto inputs = work.backend.inputs();
  kernels::Inputs& place = *inputs;
  const kernels::SupportPass pass = {
      place(lists.slices),
      place(lists.group_origins),
      place(lists.range_of_cell),
      place(lists.range_bins),
      place(lists.z_terms),
      {place(lists.residual_slices), place(lists.places), place(lists.row_terms)},
      static_cast<std::uint32_t>(lists.range_bins.size()),
      cells.totals(),
      static_cast<std::uint32_t>(bins.size()),
      lists.cell_pairs,
      kernels::random_bits(seed, kernels::RandomUse::halves, 0, 0).low};
  const std::uint64_t* counters = count_entries(batch, cells, pass, work, also).data();

  std::vector<Support> supports(bins.size());
  runtime::parallel_for(bins.size(), work.budget.threads, [&](std::size_t at, int) {
    supports[at] = SliceCounts(bins[at], layouts[at], lists, pass, counters, at).support(terms[at]);
  });
  return supports;
}

}  // namespace calsweep::engine
