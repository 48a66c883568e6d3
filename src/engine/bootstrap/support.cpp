#include "engine/bootstrap/support.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/ratios.hpp"
#include "engine/bootstrap/support_lists.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

using kernels::kRulesInGroup;
using kernels::WideCounter;
using kernels::ZTerms;

/// Gives [first][last] the sum of `value(pair)` over all pairs of cells from the first to the last.
template <class Value>
std::vector<Value> sums_within(std::size_t cells, const auto& value) {
  std::vector<Value> within(cells * (cells + 1));
  for (std::size_t first = cells; first-- > 0;) {
    Value from_first = 0;
    for (std::size_t last = first; last < cells; ++last) {
      from_first += value(first * cells + last);
      within[first * cells + last] = from_first + within[(first + 1) * cells + last];
    }
  }
  return within;
}

/// One slice's share of the pass's counters. Without weights, masses are read from the counts of
/// rows.
class SliceCounts {
 public:
  SliceCounts(const SliceBins& bins, const SliceLayout& layout, const SupportLists& lists,
              const kernels::SupportPass& pass, const std::uint64_t* counters, std::size_t slice)
      : bins_(bins),
        profile_(*bins.profile),
        layout_(layout),
        lists_(lists),
        place_(lists.slices[slice]),
        sums_(counted<kernels::ClusterCounts>(counters + pass.first_slice_counter())[slice]),
        totals_(counted<kernels::TotalCounts>(counters + pass.first_total_counter()) +
                2 * place_.paired_cells.first),
        overlaps_(counted<kernels::Overlap>(counters)),
        residual_counts_(
            counted<kernels::ResidualCounts>(counters + pass.first_residual_counter())[slice]) {
    for (std::size_t total = 0; total < layout.mean_ticks.size(); ++total) {
      const std::uint64_t lone = totals_[total].lone_rows;
      const ZTerms z = lists.z_terms[2 * place_.paired_cells.first + total];
      sums_.clusters += lone;
      add(sums_.size_squares, lone);
      add(sums_.z_term_squares, Int128{lone} * z.term * z.term);
      add(sums_.z_root_squares, Int128{lone} * z.root * z.root);
    }
    if (sums_.size_squares.value() > std::numeric_limits<std::uint64_t>::max())
      kernels::refuse_huge_cluster();
    const kernels::WeightedSupportPass weighted = {pass};
    const WideCounter* mass_pairs = nullptr;
    if (profile_.weighted()) {
      mass_sums_ = counted<kernels::ClusterCounts>(counters + pass.counters()) + slice;
      total_masses_ = counted<kernels::TotalMasses>(counters + weighted.first_total_counter()) +
                      2 * place_.paired_cells.first;
      mass_pairs =
          counted<WideCounter>(counters + weighted.first_pair_counter()) + place_.first_pair;
      mass_overlaps_ = counted<WideCounter>(counters + weighted.first_overlap_counter());
    }
    const auto* pairs =
        counted<kernels::CellPair>(counters + pass.first_pair_counter()) + place_.first_pair;
    repeats_within_ = sums_within<std::uint64_t>(place_.paired_cells.size,
                                                 [&](std::size_t at) { return pairs[at].repeats; });
    pairs_within_ = sums_within<Int128>(place_.paired_cells.size, [&](std::size_t at) {
      return mass_pairs != nullptr ? mass_pairs[at].value() : pairs[at].pairs;
    });
  }

  [[nodiscard]] Support support(const ResidualTerms& terms) const {
    const Residuals residuals = terms.of_clusters(residual_counts_, lone_rows(terms));
    const kernels::ClusterCounts& sizes = profile_.weighted() ? *mass_sums_ : sums_;
    const double z_unit = profile_.weighted() ? 1 : ZTerms::kOne * ZTerms::kOne;
    Support support = {true,
                       sums_.clusters,
                       squared_weight(sizes.size_squares.value()),
                       squared_weight(sizes.z_term_squares.value()) / z_unit,
                       squared_weight(sizes.z_root_squares.value()) / z_unit,
                       sums_.with_both_outcomes,
                       residuals.bin_correlation(),
                       residuals,
                       std::vector<SpanSupport>(bins_.spans.size()),
                       {}};
    for (std::size_t rule = 0; rule < bins_.binnings.size(); ++rule) {
      for (const Bin& bin : bins_.binnings[rule].bins) {
        if (bin.empty() || support.spans[bin.span].clusters > 0) continue;
        support.spans[bin.span] = span_support(bin, rule, support.correlation);
      }
    }
    for (std::size_t span = 0; span < bins_.primary_spans; ++span)
      support.halves.push_back(halves(span));
    return support;
  }

 private:
  template <class Counters>
  static const Counters* counted(const std::uint64_t* first) {
    return reinterpret_cast<const Counters*>(first);
  }

  [[nodiscard]] double squared_weight(Int128 squared_mass) const {
    return static_cast<double>(squared_mass) * profile_.weight(1) * profile_.weight(1);
  }

  [[nodiscard]] std::vector<std::uint64_t> lone_rows(const ResidualTerms& terms) const {
    const kernels::TotalPlace* places = lists_.places.data() + 2 * place_.paired_cells.first;
    std::vector<std::uint64_t> rows(terms.terms().size());
    for (std::size_t total = 0; total < layout_.mean_ticks.size(); ++total) {
      rows[places[total].terms - places[0].terms] += totals_[total].lone_rows;
    }
    return rows;
  }

  [[nodiscard]] SegmentRange cells_of(std::size_t span) const {
    const auto cells_before = [&ends = layout_.cell_ends](std::uint32_t segment) {
      return static_cast<std::uint32_t>(std::ranges::upper_bound(ends, segment) - ends.begin());
    };
    return {cells_before(bins_.spans[span].from), cells_before(bins_.spans[span].to)};
  }

  [[nodiscard]] SpanSupport span_support(const Bin& bin, std::size_t rule,
                                         double correlation) const {
    const SegmentRange cells = cells_of(bin.span);
    const bool weighted = profile_.weighted();
    std::uint64_t clusters = 0;
    Int128 squares = 0;
    for (std::size_t total = 2 * cells.from; total < 2 * cells.to; ++total) {
      clusters += totals_[total].lone_rows + totals_[total].entries;
      squares += weighted ? total_masses_[total].squares.value()
                          : totals_[total].lone_rows + totals_[total].size_squares;
    }
    if (!pairs_within_.empty()) {
      clusters -= repeats_within_[cells.from * place_.paired_cells.size + cells.to - 1];
      squares += 2 * pairs_within_[cells.from * place_.paired_cells.size + cells.to - 1];
    }
    const std::int64_t origin = lists_.group_origins[place_.groups.first + rule / kRulesInGroup];
    const std::uint32_t* ranges = &lists_.range_of_cell[origin + place_.paired_cells.first];
    const std::size_t in_group = rule % kRulesInGroup;
    for (std::size_t range = ranges[cells.from]; range <= ranges[cells.to - 1]; ++range) {
      clusters -= overlaps_[range].repeats[in_group];
      squares += 2 * (weighted ? mass_overlaps_[range * kRulesInGroup + in_group].value()
                               : overlaps_[range].pairs[in_group]);
    }
    const double weight = profile_.weight(bins_.sums(bin.span).mass());
    const double apart = profile_.weight_squares(bin.from, bin.to).all();
    const double design_effect = 1 + correlation * (squared_weight(squares) / apart - 1);
    return {clusters, clusters == 1 ? 1 : std::max(1.0, weight * (weight / apart) / design_effect)};
  }

  /// Rows count at their totals' means, which are then moved to the span's exact mean.
  [[nodiscard]] std::array<BinSums, 2> halves(std::size_t span) const {
    const SegmentRange cells = cells_of(span);
    const Sums both = bins_.sums(span);
    std::uint64_t mass = 0, events = 0;
    Int128 ticks = 0;
    auto missed_ticks = static_cast<Int128>(both.ticks());
    for (std::size_t total = 2 * cells.from; total < 2 * cells.to; ++total) {
      const Sums cell = profile_.sums(total < 2 ? 0 : layout_.cell_ends[total / 2 - 1],
                                      layout_.cell_ends[total / 2]);
      const std::uint64_t own =
          profile_.weighted() ? total_masses_[total].second_half : totals_[total].second_half;
      mass += own;
      events += own * (total % 2);
      ticks += Int128{own} * layout_.mean_ticks[total];
      missed_ticks -=
          Int128{total % 2 == 0 ? cell.no.mass : cell.yes.mass} * layout_.mean_ticks[total];
    }
    ticks += static_cast<Int128>(static_cast<double>(missed_ticks) * ratio(mass, both.mass()));
    const auto half = [&](std::uint64_t all, std::uint64_t yes, Int128 sum) {
      return BinSums{profile_.weight(all), profile_.weight(yes),
                     mean_of_ticks(sum, 1) * profile_.weight(1)};
    };
    return {
        half(both.mass() - mass, both.yes.mass - events, static_cast<Int128>(both.ticks()) - ticks),
        half(mass, events, ticks)};
  }

  const SliceBins& bins_;
  const Profile& profile_;
  const SliceLayout& layout_;
  const SupportLists& lists_;
  kernels::SupportSlice place_;
  kernels::ClusterCounts sums_;
  const kernels::TotalCounts* totals_;
  const kernels::Overlap* overlaps_;
  const kernels::ResidualCounts& residual_counts_;
  const kernels::ClusterCounts* mass_sums_ = nullptr;
  const kernels::TotalMasses* total_masses_ = nullptr;
  const WideCounter* mass_overlaps_ = nullptr;
  std::vector<std::uint64_t> repeats_within_;
  std::vector<Int128> pairs_within_;
};

}  // namespace

Support row_support(const SliceBins& bins) {
  Support support;
  const Profile& profile = *bins.profile;
  support.clusters = profile.rows().all();
  support.size_squares = profile.weight();
  support.residuals = ResidualTerms(bins, false).of_rows();
  for (const auto [from, to] : bins.spans) {
    const double weight = profile.weight(profile.sums(from, to).mass());
    support.spans.push_back(
        {profile.rows(from, to).all(),
         std::max(1.0, weight * (weight / profile.weight_squares(from, to).all()))});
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
  const std::uint64_t* counters =
      count_entries(
          batch, cells,
          batch.rows.weighted() ? kernels::EntryPass(kernels::WeightedSupportPass{pass}) : pass,
          work, also)
          .data();

  std::vector<Support> supports(bins.size());
  runtime::parallel_for(bins.size(), work.budget.threads, [&](std::size_t at, int) {
    supports[at] = SliceCounts(bins[at], layouts[at], lists, pass, counters, at).support(terms[at]);
  });
  return supports;
}

}  // namespace calsweep::engine
