// Sums of fractions that no order of the additions can change.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/clusters/quad.hpp"

namespace calsweep::kernels {

/// The doubles from 4 to 8 are 2^-50 apart. So 6 + x rounds an x of at most 2 to that grid.
inline constexpr double kGridAnchor = 6;

/// Doubles add exactly if they lie on one grid, and no partial sum leaves its range. This is for a
/// cluster's sums. With the usual anchor, the sizes of their terms may add up to 2.
template <class Real, class Anchor = double>
CALSWEEP_HOST_DEVICE Real on_grid(const Real& value, Anchor anchor = kGridAnchor) {
  return (value + anchor) - anchor;
}
/// The anchor for terms whose sizes add up to at most `sizes`.
inline double anchor_for(double sizes) {
  return sizes > 0 ? std::ldexp(3, std::ilogb(sizes) + 1) : 0;
}

/// A power of two that brings `size` below 1, and so changes no digit of what it multiplies.
inline double unit_below_one(double size) {
  return size > 0 ? std::ldexp(1, -1 - std::ilogb(size)) : 1;
}

/// A sum of doubles, or of Quads, as two integers. Threads and ranks add them with no carry.
///
/// A term may be at most 2 in size, and is kept to 2^-78. `coarse` counts units of 2^-50, so the
/// whole sum must stay below 2^13. What that rounds off is at most 2^27 units of `fine`, so there
/// may be 2^36 terms, which is the most rows that a slice can have.
template <class Real>
struct Exact {
  static constexpr int kFineBits = 28;
  static constexpr double kResolution = 0x1p-78;
  using Whole = decltype(bits_of(Real()));

  Whole coarse, fine;

  CALSWEEP_HOST_DEVICE static Exact of(const Real& term) {
    constexpr double kFineAnchor = kGridAnchor / (1 << kFineBits);
    const Real rest = term - on_grid(term);
    return {bits_of(term + kGridAnchor) - bits_of(kGridAnchor),
            bits_of(rest + kFineAnchor) - bits_of(kFineAnchor)};
  }
  CALSWEEP_HOST_DEVICE void operator+=(const Exact& more) {
    coarse += more.coarse;
    fine += more.fine;
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE Exact<double> lane(std::size_t at) const {
    return {coarse[at], fine[at]};
  }
  CALSWEEP_HOST_DEVICE double operator[](std::size_t at) const { return lane(at).value(); }
  [[nodiscard]] CALSWEEP_HOST_DEVICE Quad values() const {
    return Quad::of((*this)[0], (*this)[1], (*this)[2], (*this)[3]);
  }

  /// These two are of a single sum. The first is in units of the resolution.
  [[nodiscard]] CALSWEEP_HOST_DEVICE Int128 whole() const {
    return Int128{static_cast<std::int64_t>(coarse)} * (1 << kFineBits) +
           static_cast<std::int64_t>(fine);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE double value() const {
    return static_cast<double>(static_cast<std::int64_t>(coarse)) * 0x1p-50 +
           static_cast<double>(static_cast<std::int64_t>(fine)) * kResolution;
  }
};

template <class Real>
CALSWEEP_HOST_DEVICE Exact<Real> exact(const Real& term) {
  return Exact<Real>::of(term);
}

/// For a count or a mass below 2^63, which processors convert faster with a sign.
CALSWEEP_HOST_DEVICE double as_double(std::uint64_t count) {
  return static_cast<double>(static_cast<std::int64_t>(count));
}

}  // namespace calsweep::kernels
