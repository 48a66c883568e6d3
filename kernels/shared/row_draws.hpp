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

CALSWEEP_HOST_DEVICE RandomBits bits(std::uint64_t seed, Stratum stratum, std::uint32_t replicate,
                                     std::uint32_t attempt) {
  return random_bits(seed, RandomUse::row_weight, stratum.identity, replicate, attempt);
}

/// What a stratum adds to its total with that Poisson weight.
CALSWEEP_HOST_DEVICE std::int64_t total_of(Stratum stratum, std::int64_t weight) {
  if (stratum.each == 1) return weight;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
  return static_cast<std::int64_t>(static_cast<double>(weight) * stratum.each + 0.5);
}

}  // namespace poisson

/// Writes the stratum's Poisson weight in `Lanes` replicates. Each round of attempts is one loop
/// over the replicates still without a weight, which a CPU can vectorise.
template <int Lanes>
CALSWEEP_HOST_DEVICE void draw_poisson(std::uint64_t seed, Stratum stratum,
                                       std::uint32_t first_replicate, std::int64_t* weights) {
  const auto bits = [&](std::uint32_t lane, std::uint32_t attempt) {
    return poisson::bits(seed, stratum, first_replicate + lane, attempt);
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
    totals[lane] = poisson::total_of(stratum, totals[lane]);
  }
}

/// The same totals in the form that suits a GPU, for every `step`th replicate of a tile from `lane`
/// on. A lane goes on to its next replicate while others of its warp try again.
CALSWEEP_HOST_DEVICE void draw_stratum_in_turn(std::uint64_t seed, Stratum stratum,
                                               std::uint32_t tile, std::uint32_t lane,
                                               std::uint32_t step, std::int64_t* totals) {
  using namespace poisson;
  if (stratum.rows < kLargeMean) {
    const double chance_of_zero = portable_exp(-stratum.rows);
    for (; lane < kTile; lane += step) {
      const double u = uniform(bits(seed, stratum, tile * kTile + lane, 0).high);
      totals[lane] = total_of(stratum, invert(u, stratum.rows, chance_of_zero));
    }
    return;
  }
  const Rejection sampler(stratum.rows);
  for (std::uint32_t attempt = 0; lane < kTile;) {
    const RandomBits random = bits(seed, stratum, tile * kTile + lane, attempt);
    double k = uniform(random.low), height = uniform(random.high);
    sampler.propose(k, height);
    const bool taken = (portable_log(height) <= sampler.log_chance(k)) & (k >= 0);
    totals[lane] = total_of(stratum, static_cast<std::int64_t>(taken ? k : 0));
    lane += taken ? step : 0;
    attempt = taken ? 0 : attempt + 1;
  }
}

}  // namespace calsweep::kernels
