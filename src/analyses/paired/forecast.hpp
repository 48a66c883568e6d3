// What the scores need of a forecast, or of the mean of some.
#pragma once

#include <cmath>
#include <vector>

#include "kernels/clusters/quad.hpp"

namespace calsweep::analyses {

/// The Brier score and the log score.
inline constexpr std::uint32_t kScores = 2;

CALSWEEP_HOST_DEVICE std::int32_t residual_ticks(ForecastKey key) {
  return static_cast<std::int32_t>((key & 1U) * kTicksInOne - tick_of(key));
}

struct Forecast {
  /// The two scores, and then their swings: the score with an event, less that with none.
  kernels::Quad scores;
  double residual;   ///< y - p
  double deviation;  ///< The root of p (1 - p).
  double probability;

  CALSWEEP_HOST_DEVICE static Forecast of(ForecastKey key) {
    const Tick tick = tick_of(key);
    const kernels::Quad logs = kernels::log_of(
        kernels::Quad::of(chance_given(tick, false), chance_given(tick, true), 1, 1));
    const double p = static_cast<std::int32_t>(tick) / 1e9;
    const double residual = residual_ticks(key) / 1e9;
    const double variance = p * (1 - p);
    return {kernels::Quad::of(residual * residual, -((key & 1U) != 0 ? logs[1] : logs[0]),
                              1 - 2 * p, logs[0] - logs[1]),
            residual, sqrt(variance > 1e-9 ? variance : 1e-9), p};
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE double logit() const { return -scores[3]; }
};

/// Most forecasts have three decimals or fewer, and are looked up.
struct ForecastTable {
  static constexpr Tick kStep = 1'000'000;
  static constexpr std::uint32_t kSize = 2 * (kTicksInOne / kStep + 1);
  const Forecast* round_ones;

  static const std::vector<Forecast>& list() {
    static const std::vector<Forecast> all = [] {
      std::vector<Forecast> made;
      for (Tick tick = 0; tick <= kTicksInOne; tick += kStep) {
        for (const Outcome outcome : {Outcome::no, Outcome::yes})
          made.push_back(Forecast::of(forecast_key(tick, outcome)));
      }
      return made;
    }();
    return all;
  }

  /// In the list, or kSize if it is not there.
  CALSWEEP_HOST_DEVICE static std::uint32_t place_of(ForecastKey key) {
    return tick_of(key) % kStep == 0 ? tick_of(key) / kStep * 2 + (key & 1U) : kSize;
  }
  CALSWEEP_HOST_DEVICE Forecast operator[](ForecastKey key) const {
    const std::uint32_t place = place_of(key);
    return place < kSize ? round_ones[place] : Forecast::of(key);
  }
};

}  // namespace calsweep::analyses
