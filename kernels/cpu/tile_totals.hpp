// A tile's totals on the CPU, as the terms of clusters are added to them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/portable_math.hpp"
#include "kernels/shared/random.hpp"

namespace calsweep::kernels::simd {

/// The sums of a total's recent runs with common digits, in a quarter of the cache that the total
/// takes.
struct alignas(64) PartialTotal {
  std::uint16_t even[kTile / 2];
  std::uint16_t odd[kTile / 2];
};

/// Sums that are not yet written stand for zeros, so only the states need to be cleared.
struct TotalState {
  std::uint16_t partial_terms;  ///< Each counted as often as its digit says.
  bool has_wide;
};

/// Each total is its partial sums plus its wide ones, which most totals never need.
struct TileTotals {
  std::int64_t* wide;
  PartialTotal* partials;
  TotalState* states;  ///< Null if all totals are wide.

  /// It may be past the last.
  void prefetch(std::size_t total) const {
    const auto first = reinterpret_cast<std::uintptr_t>(partials) + total * sizeof(PartialTotal);
    for (std::size_t line = 0; line < sizeof(PartialTotal); line += 64)
      __builtin_prefetch(reinterpret_cast<void*>(first + line));  // NOLINT(*-int-to-ptr)
  }

  /// `out` may be the total's own wide sums.
  template <class Count>
  [[gnu::always_inline]] void write(std::size_t total, Count* out) const {
    const TotalState state = states != nullptr ? states[total] : TotalState{0, true};
    const std::int64_t* own = wide + total * kTile;
    const auto write_with = [&](const auto& wide_at) {
      if (state.partial_terms == 0) {
        CALSWEEP_LANES
        for (std::size_t at = 0; at < kTile; ++at) out[at] = wide_at(at);
        return;
      }
      const PartialTotal& partial = partials[total];
      CALSWEEP_LANES
      for (std::size_t pair = 0; pair < kTile / 2; ++pair) {
        out[2 * pair] = wide_at(2 * pair) + partial.even[pair];
        out[2 * pair + 1] = wide_at(2 * pair + 1) + partial.odd[pair];
      }
    };
    if (!state.has_wide) return write_with([](std::size_t) { return 0; });
    write_with([&](std::size_t at) {
      // The low bits of 2^52 + n are n. Unlike a conversion, that is a vector operation in AVX2.
      if constexpr (std::is_same_v<Count, double>)
        return same_bits<double>(own[at] | same_bits<std::int64_t>(0x1p52)) - 0x1p52;
      else
        return static_cast<Count>(own[at]);
    });
  }
};

}  // namespace calsweep::kernels::simd
