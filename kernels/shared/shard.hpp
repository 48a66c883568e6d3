// Stored rows on their way to a device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "core/row.hpp"
#include "kernels/shared/mass.hpp"

namespace calsweep::kernels {

struct IndexRange {
  std::uint32_t first = 0;
  std::uint32_t size = 0;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t end() const { return first + size; }
};

/// The first index of `range` at which `is_before` no longer holds.
template <class IsBefore>
CALSWEEP_HOST_DEVICE std::uint32_t first_not(IndexRange range, const IsBefore& is_before) {
  while (range.size > 0) {
    const std::uint32_t half = range.size / 2;
    range = is_before(range.first + half)
                ? IndexRange{range.first + half + 1, range.size - half - 1}
                : IndexRange{range.first, half};
  }
  return range.first;
}

/// The place of the lowest bit that is set.
CALSWEEP_HOST_DEVICE std::uint32_t lowest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc((bits - 1) & ~bits);
#else
  return __builtin_ctz(bits);
#endif
}

/// The rows of some whole pages of the axis, or of some whole clusters.
struct Shard {
  using Words = std::span<const std::uint32_t>;

  RowFormat format;
  std::size_t rows = 0;        ///< At most so many.
  std::size_t piece_rows = 0;  ///< The most that may be worked on at once.
  /// Hands over the rows, a few at a time.
  std::function<void(const std::function<void(Words)>&)> read;
  /// If the same rows come under this number in later passes, so that a device may keep them.
  std::optional<std::size_t> identity;
};

/// The slices of a batch that each atom is in, where the device can read them.
struct SliceMap {
  const std::uint32_t* starts = nullptr;
  const std::uint32_t* members = nullptr;
  std::uint32_t slices = 0;
  std::uint32_t most_for_atom = 0;
  const MassScale* scales = nullptr;  ///< By slice, if rows have weights.
  bool has_every_atom = false;

  [[nodiscard]] CALSWEEP_HOST_DEVICE IndexRange of(AtomId atom) const {
    return {starts[atom], starts[atom + 1] - starts[atom]};
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t mass_in(std::uint32_t slice,
                                                           const Row& row) const {
    return scales != nullptr ? scales[slice].mass(row.weight) : 1;
  }
};

}  // namespace calsweep::kernels
