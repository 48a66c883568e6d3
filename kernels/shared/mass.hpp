// A row's weight as an integer, its mass, so that weighted sums do not depend on the order.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/forecast_key.hpp"

namespace calsweep::kernels {

/// A slice's masses add up to about this power of two at most.
inline constexpr int kMassBits = 61;
/// Replicates use coarse masses, with so many bits fewer. A rest has so many more.
inline constexpr int kCoarseBits = 26;
inline constexpr double kMassInCoarse = 1 << kCoarseBits;

/// The mass of a scaled weight. It is never 0, so that any rows have a mean.
CALSWEEP_HOST_DEVICE std::uint64_t whole_mass(double scaled) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
  const auto whole = static_cast<std::int64_t>(scaled + 0.5);
  return whole > 0 ? whole : 1;
}

/// What `whole_mass` rounded off. It keeps the means of light bins exact.
CALSWEEP_HOST_DEVICE std::int64_t rest_of_mass(double scaled) {
  const auto whole = static_cast<std::int64_t>(whole_mass(scaled));
  return static_cast<std::int64_t>((scaled - static_cast<double>(whole)) * kMassInCoarse);
}

/// Of one slice. Without weights, a row's mass is 1.
struct MassScale {
  double least = 1;   ///< The archive's least weight above 0. Dividing by it removes the unit.
  double factor = 1;  ///< A power of two.
  double unit = 1;    ///< Masses times this add up to at most the slice's rows.

  [[nodiscard]] CALSWEEP_HOST_DEVICE double scaled(double weight) const {
    return weight / least * factor;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t mass(double weight) const {
    return whole_mass(scaled(weight));
  }
};

CALSWEEP_HOST_DEVICE std::uint64_t coarse_mass(std::uint64_t mass) {
  return (mass + (1U << (kCoarseBits - 1))) >> kCoarseBits;
}

}  // namespace calsweep::kernels
