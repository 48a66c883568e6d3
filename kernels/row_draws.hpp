// The bootstrap by row: the m rows of a stratum share one Poisson(m) weight.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/portable_math.hpp"
#include "kernels/random.hpp"

namespace calsweep {

/// Rows with one outcome and one probability, or nearly one.
struct Stratum {
  std::uint64_t identity;  ///< Keys its draws.
  double rows;
};

namespace poisson {

/// From here up, transformed rejection; below, inversion.
inline constexpr double kLargeMean = 10;

/// Inside (0, 1).
CALSWEEP_HOST_DEVICE double uniform(std::uint64_t bits) {
  return same_bits<double>(bits >> 12 | 0x3FF0'0000'0000'0000) - (1 - 0x1p-53);
}

CALSWEEP_HOST_DEVICE double log_factorial(double k) {
  if (k < 10) {
    double product = 1;
    for (int factor = 2; factor <= k; ++factor) product *= factor;
    return portable_log(product);
  }
  const double inverse = 1 / k;
  const double correction = inverse * (1.0 / 12 - inverse * inverse * (1.0 / 360));
  return (k + 0.5) * portable_log(k) - k + 0.91893853320467274 + correction;
}

/// Hormann's PTRS (1993).
struct Rejection {
  double mean, b, a, squeeze;

  CALSWEEP_HOST_DEVICE explicit Rejection(double rows)
      : mean(rows),
        b(0.931 + 2.53 * sqrt(rows)),
        a(-0.059 + 0.02483 * b),
        squeeze(0.9277 - 3.6224 / (b - 2)) {}

  /// The draw is the whole part of this.
  [[nodiscard]] CALSWEEP_HOST_DEVICE double candidate(double u) const {
    return (2 * a / (0.5 - fabs(u)) + b) * u + mean + 0.43;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool accepts(double u, double v, double k,
                                                  double log_mean) const {
    const double margin = 0.5 - fabs(u);
    if (margin >= 0.07 && v <= squeeze) return true;
    if (k < 0 || (margin < 0.013 && v > margin)) return false;
    const double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    const double whole = floor(k);
    return portable_log(v * hat) <= whole * log_mean - mean - log_factorial(whole);
  }
};

CALSWEEP_HOST_DEVICE std::int64_t invert(double u, double mean, double chance_of_zero) {
  int k = 0;
  for (double chance = chance_of_zero; u > chance && k < 100; chance *= mean / ++k) u -= chance;
  return k;
}

}  // namespace poisson

/// Writes the stratum's weight in `Lanes` replicates. The first attempt, which mostly succeeds,
/// is a loop of its own so that a CPU can vectorise it.
template <int Lanes>
CALSWEEP_HOST_DEVICE void draw_stratum(std::uint64_t seed, Stratum stratum,
                                       std::uint32_t first_replicate, std::int64_t* weights) {
  double u[Lanes];
  double v[Lanes];
  for (int lane = 0; lane < Lanes; ++lane) {
    const RandomBits bits =
        random_bits(seed, RandomUse::row_weight, stratum.identity, first_replicate + lane);
    u[lane] = poisson::uniform(bits.low) - 0.5;
    v[lane] = poisson::uniform(bits.high);
  }
  if (stratum.rows < poisson::kLargeMean) {
    const double chance_of_zero = portable_exp(-stratum.rows);
    for (int lane = 0; lane < Lanes; ++lane) {
      weights[lane] = poisson::invert(v[lane], stratum.rows, chance_of_zero);
    }
    return;
  }
  const poisson::Rejection sampler(stratum.rows);
  const double log_mean = portable_log(stratum.rows);
  double k[Lanes];
  for (int lane = 0; lane < Lanes; ++lane) k[lane] = sampler.candidate(u[lane]);
  for (int lane = 0; lane < Lanes; ++lane) {
    for (std::uint32_t attempt = 1; !sampler.accepts(u[lane], v[lane], k[lane], log_mean);
         ++attempt) {
      const RandomBits bits = random_bits(seed, RandomUse::row_weight, stratum.identity,
                                          first_replicate + lane, attempt);
      u[lane] = poisson::uniform(bits.low) - 0.5;
      v[lane] = poisson::uniform(bits.high);
      k[lane] = sampler.candidate(u[lane]);
    }
    weights[lane] = static_cast<std::int64_t>(k[lane]);
  }
}

}  // namespace calsweep
