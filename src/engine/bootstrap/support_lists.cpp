#include "engine/bootstrap/support_lists.hpp"

#include <cmath>
#include <utility>

namespace calsweep::engine {

using kernels::kRulesInGroup;
using kernels::ZTerms;

void SupportLists::add_residuals(const ResidualTerms& terms, const SliceBins& bins,
                                 const SliceLayout& layout) {
  residual_slices.push_back(terms.constants());
  for (kernels::TotalPlace place : terms.places(layout.cell_ends, bins.binnings[0])) {
    place.terms += static_cast<std::uint32_t>(row_terms.size());
    places.push_back(place);
  }
  row_terms.insert(row_terms.end(), terms.terms().begin(), terms.terms().end());
}

void SupportLists::add_slice(const SliceBins& bins, const SliceLayout& layout) {
  const std::span<const Binning> rules = bins.binnings;
  // A table of pairs must be small, and worth clearing and reading.
  constexpr std::uint32_t kMostPairedCells = 128;
  auto cells = static_cast<std::uint32_t>(layout.cell_ends.size());
  if (cells > kMostPairedCells || bins.profile->rows().all() < std::uint64_t{4} * cells * cells)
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

void SupportLists::add_group(std::span<const Binning> rules, const SliceLayout& layout) {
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

}  // namespace calsweep::engine
