// A shard's forecasts, counted at each position.
#pragma once

#include <cstdint>

#include "kernels/shared/segment.hpp"

namespace calsweep::kernels {

/// A position is a slice's number in its batch, and then a tick counted from the first page's
/// start.
struct Positions {
  Tick first_tick;
  int tick_bits;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t slice(std::uint64_t position) const {
    return static_cast<std::uint32_t>(position >> tick_bits);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE Tick tick(std::uint64_t position) const {
    return first_tick + (static_cast<Tick>(position) & ((1U << tick_bits) - 1));
  }
};

/// What weighted forecasts at one position need beside the sums of their masses. The lists are by
/// outcome, and leave out unresolved forecasts.
struct WeightTally {
  UInt128 squares[2];  ///< Of the masses.
  std::int64_t rests[2];
  std::uint64_t coarse[2];
};

/// Lists on the device, by rising position.
template <class Position>
struct Tallies {
  Positions format = {};
  std::uint32_t size = 0;
  Position* positions = nullptr;
  Tally* rows = nullptr;
  Tally* masses = nullptr;         ///< Without weights, these are the rows.
  WeightTally* weights = nullptr;  ///< Null without weights.

  [[nodiscard]] CALSWEEP_HOST_DEVICE Tick tick(std::uint32_t at) const {
    return format.tick(positions[at]);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t slice(std::uint32_t at) const {
    return format.slice(positions[at]);
  }
  /// Equal for tallies of the same slice and page, and rising.
  [[nodiscard]] CALSWEEP_HOST_DEVICE Position slice_and_page(std::uint32_t at) const {
    return positions[at] >> kPageBits;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t resolved_rows(std::uint32_t at) const {
    return rows[at].no + rows[at].yes;
  }
};

}  // namespace calsweep::kernels
