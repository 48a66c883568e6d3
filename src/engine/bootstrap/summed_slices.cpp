#include "engine/bootstrap/summed_slices.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace calsweep::engine {
namespace {

/// For each slice: the slices that make it up, or none. Only the smallest slices of their atoms
/// serve as parts, so no part has parts.
std::vector<std::vector<std::size_t>> parts_of(std::span<const slicing::Slice> slices) {
  std::unordered_map<AtomId, std::size_t> smallest;
  for (std::size_t at = 0; at < slices.size(); ++at) {
    for (const AtomId atom : slices[at].atoms) {
      std::size_t& known = smallest.try_emplace(atom, at).first->second;
      if (slices[at].atoms.size() < slices[known].atoms.size()) known = at;
    }
  }
  std::vector<std::vector<std::size_t>> parts(slices.size());
  for (std::size_t at = 0; at < slices.size(); ++at) {
    std::map<std::size_t, std::size_t> atoms_in;
    for (const AtomId atom : slices[at].atoms) ++atoms_in[smallest[atom]];
    const bool is_union = std::ranges::all_of(atoms_in, [&](const auto& part) {
      return part.first != at && part.second == slices[part.first].atoms.size();
    });
    if (!is_union) continue;
    for (const auto& part : atoms_in) parts[at].push_back(part.first);
  }
  return parts;
}

}  // namespace

kernels::TotalSums total_sums(std::span<const slicing::Slice> slices,
                              std::span<const SliceBins> bins,
                              std::span<const SliceLayout> layouts) {
  std::vector<std::uint32_t> first_totals = {0};
  for (const SliceLayout& layout : layouts)
    first_totals.push_back(first_totals.back() + layout.plan.totals);
  const std::vector<std::vector<std::size_t>> parts = parts_of(slices);
  kernels::TotalSums sums;
  for (std::size_t at = 0; at < slices.size(); ++at) {
    const Profile& whole = *bins[at].profile;
    std::vector<std::vector<std::uint32_t>> sources(layouts[at].plan.totals);
    for (const std::size_t part : parts[at]) {
      if (!whole.discrete() || whole.weighted()) break;
      for (const kernels::Addend& addend : layouts[part].plan.addends) {
        const Tick tick = bins[part].profile->segments()[addend.total / 2].first;
        sources[2 * whole.segments_below(tick) + addend.outcome].push_back(first_totals[part] +
                                                                           addend.total);
      }
    }
    for (const std::vector<std::uint32_t>& own : sources) {
      sums.sources.insert(sums.sources.end(), own.begin(), own.end());
      sums.starts.push_back(static_cast<std::uint32_t>(sums.sources.size()));
    }
  }
  return sums;
}

}  // namespace calsweep::engine
