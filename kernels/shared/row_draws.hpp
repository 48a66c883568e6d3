// The bootstrap by row: the m rows of a stratum share one Poisson(m) weight.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/portable_math.hpp"
#include "kernels/shared/random.hpp"

namespace calsweep::kernels {

/// Rows with one outcome and one probability, or nearly one.
struct Stratum {
  std::uint64_t identity;  ///< Keys its draws.
  double rows;
  double each = 1;  ///< Weighted rows count as fewer that are equal, with this coarse mass.
};

namespace poisson {

/// From here up, transformed rejection; below, inversion.
inline constexpr double kLargeMean = 10;

/// Inside (0, 1).
CALSWEEP_HOST_DEVICE double uniform(std::uint64_t bits) {
  return same_bits<double>(bits >> 12 | 0x3FF0'0000'0000'0000) - (1 - 0x1p-53);
}

/// Hormann's PTRS (1993), without the squeeze: all lanes then take the same steps.
struct Rejection {
  double mean, log_mean, b, a, inverse_alpha;

  CALSWEEP_HOST_DEVICE explicit Rejection(double rows)
      : mean(rows),
        log_mean(portable_log(rows)),
        b(0.931 + 2.53 * sqrt(rows)),
        a(-0.059 + 0.02483 * b),
        inverse_alpha(1.1239 + 1.1328 / (b - 3.4)) {}

  /// Turns two uniform numbers into a candidate k and a height. The candidate is taken if it is not
  /// negative and the height's log is at most `log_chance(k)`. Both are over (k + 4)! / k!, since
  /// Stirling's series is good from 4 up.
  CALSWEEP_HOST_DEVICE void propose(double& k, double& height) const {
    const double u = k - 0.5;
    const double slope = 1 / (0.5 - fabs(u));
    k = floor((2 * a * slope + b) * u + mean + 0.43);
    const double size = fabs(k);
    const double factors = (size + 1) * (size + 2) * ((size + 3) * (size + 4));
    height = height * inverse_alpha / ((a * slope * slope + b) * factors);
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE double log_chance(double k) const {
    const double n = fabs(k) + 4;
    const double r = 1 / n;
    const double series = r * (1.0 / 12 - r * r * (1.0 / 360 - r * r * (1.0 / 1260)));
    const double stirling = (n + 0.5) * portable_log(n) - n + 0.91893853320467274 + series;
    return k * log_mean - mean - stirling;
  }
};

CALSWEEP_HOST_DEVICE std::int64_t invert(double u, double mean, double chance_of_zero) {
  int k = 0;
  for (double chance = chance_of_zero; u > chance && k < 100; chance *= mean / ++k) u -= chance;
  return k;
}

}  // namespace poisson

/// Writes the stratum's Poisson weight in `Lanes` replicates. Each round of attempts is one loop
/// over the replicates still without a weight, which a CPU can vectorise.
template <int Lanes>
CALSWEEP_HOST_DEVICE void draw_poisson(std::uint64_t seed, Stratum stratum,
                                       std::uint32_t first_replicate, std::int64_t* weights) {
  const auto bits = [&](std::uint32_t lane, std::uint32_t attempt) {
    return random_bits(seed, RandomUse::row_weight, stratum.identity, first_replicate + lane,
                       attempt);
  };
  double draws[Lanes];
  if (stratum.rows < poisson::kLargeMean) {
    for (int lane = 0; lane < Lanes; ++lane) draws[lane] = poisson::uniform(bits(lane, 0).high);
    const double chance_of_zero = portable_exp(-stratum.rows);
    for (int lane = 0; lane < Lanes; ++lane) {
      weights[lane] = poisson::invert(draws[lane], stratum.rows, chance_of_zero);
    }
    return;
  }
  constexpr int kVector = Lanes < 16 ? Lanes : 16;
  const poisson::Rejection sampler(stratum.rows);
  std::uint32_t waiting[Lanes];
  for (int lane = 0; lane < Lanes; ++lane) waiting[lane] = lane;
  for (int count = Lanes, attempt = 0; count > 0; ++attempt) {
    // Short loops, whose turns a processor can overlap.
    const int lanes = (count + kVector - 1) / kVector * kVector;
    double heights[Lanes];
    for (int at = 0; at < lanes; ++at) {
      const RandomBits random = bits(waiting[at], attempt);
      draws[at] = poisson::uniform(random.low);
      heights[at] = poisson::uniform(random.high);
    }
    for (int at = 0; at < lanes; ++at) sampler.propose(draws[at], heights[at]);
    for (int at = 0; at < lanes; ++at) heights[at] = portable_log(heights[at]);
    for (int at = 0; at < lanes; ++at) {
      draws[at] = heights[at] <= sampler.log_chance(draws[at]) ? draws[at] : -1;
    }
    int rejected = 0;
    for (int at = 0; at < count; ++at) {
      weights[waiting[at]] = static_cast<std::int64_t>(draws[at]);
      waiting[rejected] = waiting[at];
      rejected += draws[at] < 0 ? 1 : 0;
    }
    count = rejected;
  }
}

template <int Lanes>
CALSWEEP_HOST_DEVICE void draw_stratum(std::uint64_t seed, Stratum stratum,
                                       std::uint32_t first_replicate, std::int64_t* totals) {
  draw_poisson<Lanes>(seed, stratum, first_replicate, totals);
  for (int lane = 0; stratum.each != 1 && lane < Lanes; ++lane) {
    const double scaled = static_cast<double>(totals[lane]) * stratum.each;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
    totals[lane] = static_cast<std::int64_t>(scaled + 0.5);
  }
}

}  // namespace calsweep::kernels
