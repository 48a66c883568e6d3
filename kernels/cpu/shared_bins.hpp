// How a cluster's forecasts share bins, for a tile of rules at once. From this come each bin's
// distinct clusters and its sum of squared cluster sizes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace calsweep::kernels {

inline constexpr std::size_t kRuleTile = 16;

/// A cluster's forecasts in one cell with one outcome.
struct CellEntry {
  std::uint32_t cell;
  std::uint32_t count;
};

/// For each rule of the tile, the number of the bin that a cell is in.
struct alignas(64) CellBins {
  std::uint32_t bin[kRuleTile];
};

/// For each rule, what a cell's entries share with earlier entries of their cluster in its bin.
template <class Counter>
struct alignas(64) CellSharing {
  Counter pairs[kRuleTile];    ///< Pairs of forecasts.
  Counter repeats[kRuleTile];  ///< Entries that are not their cluster's first.
};
using NarrowSharing = CellSharing<std::uint32_t>;
using WideSharing = CellSharing<std::uint64_t>;

namespace simd {

/// Adds one cluster's entries, in rising order. `coarse` maps cells to those of the rule tile.
void add_sharing(std::span<const CellEntry> entries, const std::uint32_t* coarse,
                 const CellBins* bins, NarrowSharing* sharing);
void add_sharing(std::span<const CellEntry> entries, const std::uint32_t* coarse,
                 const CellBins* bins, WideSharing* sharing);

}  // namespace simd
}  // namespace calsweep::kernels
