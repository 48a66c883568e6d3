// How a pass adds its clusters' sums by cell of time. Shocks that clusters share show there.
#pragma once

#include "engine/store/time_sample.hpp"
#include "kernels/clusters/pass.hpp"

namespace calsweep::analyses {

/// Cells with about as many of the archive's clusters each. One more holds those with no time.
inline constexpr std::uint32_t kTimeCells = 64;

/// Where some rows lie in time: midway from the first of them to its deadline. Later rows say
/// nothing of it, since whether there are any can depend on the outcome.
struct Moment {
  std::uint64_t earliness;

  CALSWEEP_HOST_DEVICE static Moment of(const kernels::ClusterTable& table, std::uint32_t row) {
    return {kernels::earliness(engine::midway(table.time(row), table.deadline(row)))};
  }
  CALSWEEP_HOST_DEVICE void operator+=(const Moment& more) {
    earliness = more.earliness > earliness ? more.earliness : earliness;
  }
};

/// The cell of a moment. Cells are numbered from 1, and 0 is for no time.
struct TimeGrid {
  const Time* starts = nullptr;  ///< kTimeCells of them. Null if shocks are not looked for.

  [[nodiscard]] CALSWEEP_HOST_DEVICE bool is_on() const { return starts != nullptr; }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t cell_of(Moment moment) const {
    const auto time = static_cast<Time>(kernels::earliness(moment.earliness));
    std::uint32_t at = 0;
    CALSWEEP_UNROLL
    for (std::uint32_t step = kTimeCells / 2; step > 0; step /= 2)
      at += starts[at + step] <= time ? step : 0;
    return moment.earliness == 0 ? 0 : at + 1;
  }
};

/// Totals of the type `Sums` for each part of a pass and each cell.
template <class Sums>
struct OverTime : TimeGrid {
  std::uint32_t joined_bits = 0;  ///< With very many parts, 2^this neighbouring cells are one.
  /// It is odd, so that a part's cells do not compete for one slot of a GPU block's totals.
  std::uint32_t parts = 0;
  kernels::TotalsList<Sums> list = {};

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t joined(std::uint32_t cell) const {
    return (cell + (1U << joined_bits) - 1) >> joined_bits;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE Sums& at(kernels::Totals totals, std::uint32_t part,
                                              std::uint32_t cell) const {
    return totals[list][std::size_t{joined(cell)} * parts + part];
  }
};

/// A cluster's centred sums of three figures, and then its share: a number in proportion to their
/// variance.
using FiguresOverTime = OverTime<kernels::Exact<kernels::Quad>>;
inline constexpr std::size_t kShareLane = 3;

}  // namespace calsweep::analyses
