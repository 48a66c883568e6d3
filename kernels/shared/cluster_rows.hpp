// A cluster's rows in one slice, for passes that need more of a row than an entry holds. The rows
// come in no order, so whatever is summed over them must be exact.
#pragma once

#include "kernels/shared/counters.hpp"
#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

/// A row in one of its slices.
struct LinkedRow {
  Row row;
  std::uint64_t mass;
  std::uint32_t slice;
  std::uint32_t earlier;  ///< 1 more than the place of the cluster's row before it, or 0.
};

struct ClusterRows {
  /// What a worker holds for each row in each of its slices, of which so many words are scratch.
  static constexpr std::uint64_t kBytesInKey = 200, kScratchWords = 8;

  const LinkedRow* listed;
  std::uint32_t last;
  std::uint64_t* scratch;  ///< Its first word counts those that have been taken.

  [[nodiscard]] CALSWEEP_HOST_DEVICE const LinkedRow& any() const { return listed[last]; }

  template <class Visit>
  CALSWEEP_HOST_DEVICE void for_each(const Visit& visit) const {
    for (std::uint32_t next = last + 1; next != 0; next = listed[next - 1].earlier)
      visit(listed[next - 1]);
  }

  /// Once for a cluster, and at most kScratchWords for each of its rows.
  template <class T>
  [[nodiscard]] CALSWEEP_HOST_DEVICE T* take_scratch(std::uint32_t count) const {
    return reinterpret_cast<T*>(scratch + 1 + fetch_add(scratch[0], counters_in<T>(count)));
  }
};

/// Runs a pass, which is `void(const ClusterRows&, std::uint64_t* counters)`. It has a thread for
/// each listed row, of which only the last of a cluster in a slice has work.
template <class Pass>
struct VisitRows {
  const LinkedRow* listed;
  const std::uint8_t* is_followed;
  std::uint64_t* scratch;
  Pass pass;
  std::uint64_t* counters;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    if (is_followed[at] == 0) pass(ClusterRows{listed, at, scratch}, counters);
  }
};

/// Sums in floating point whose terms are first rounded, so that no order changes them.
template <std::size_t Size>
struct ExactSums {
  double of[Size] = {};

  /// The sizes of all terms, each times its `weight`, must add up to at most a quarter of `anchor`.
  CALSWEEP_HOST_DEVICE void add(const double (&terms)[Size], double weight, double anchor) {
    CALSWEEP_LANES
    for (std::size_t at = 0; at < Size; ++at) of[at] += (weight * terms[at] + anchor) - anchor;
  }
};

}  // namespace calsweep::kernels
