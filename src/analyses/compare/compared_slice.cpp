#include "analyses/compare/compared_slice.hpp"

#include <algorithm>
#include <set>

#include "analyses/compare/pair_sums.hpp"
#include "analyses/paired/paired_score.hpp"
#include "core/contract.hpp"
#include "slicing/atom_registry.hpp"

namespace calsweep::analyses {

static_assert(slicing::kMaxSides <= 1 << ListedRow::kSideBits);

std::vector<std::uint32_t> sides_of(const engine::StoredRows& rows, std::size_t slice) {
  std::set<std::uint32_t> present;
  for (const AtomId atom : rows.catalog.slices[slice].atoms) {
    if (rows.ledgers[atom].forecasts > 0) present.insert(rows.catalog.side_of_atom[atom]);
  }
  return {present.begin(), present.end()};
}

std::uint64_t comparison_bytes(std::uint64_t sides, std::uint64_t cells, std::uint64_t bins) {
  constexpr std::uint64_t kBytesInRows = 512;
  constexpr std::uint64_t kBytesInPair =
      2 * sizeof(PairTotals) + sizeof(PairCentre) + 2 * sizeof(PairedSpread) + kBytesInRows;
  return sides * (sides - 1) / 2 * kBytesInPair +
         sides * (sides + 1) *
             (cells * sizeof(std::uint64_t) + bins * 2 * sizeof(kernels::Exact<double>));
}

ComparedSlice::ComparedSlice(const engine::ResampledSlice& resampled,
                             const engine::StoredRows& rows)
    : slice(resampled), sides(sides_of(rows, slice.index)) {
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
  layout.weight_of_mass = profile.scale().unit;
  layout.units = paired_units(profile);
}

}  // namespace calsweep::analyses
