// The rounding policy, and the making of keys, as SIMD loops.
#pragma once

#include <cstddef>
#include <span>

#include "core/forecast_key.hpp"
#include "input/source/outcomes.hpp"

namespace calsweep::input {

struct TickPolicy {
  double one = 1;  ///< The value that stands for certainty.
  int decimals = 9;
  bool recover_float32 = true;  ///< False for float16, whose decimals are recovered beforehand.
};

struct TickCounts {
  std::size_t rounded = 0;
  std::size_t invalid = 0;
};

/// Writes each value's key with the outcome "no": NaN is missing, and out of range is invalid. A
/// value counts as rounded if its probability differs from the one in `stored`.
TickCounts round_to_keys(const double* values, const double* stored, const TickPolicy& policy,
                         std::span<ForecastKey> keys);

/// Adds the outcomes to the keys, and returns the union of their flags.
OutcomeCode add_outcomes(const OutcomeCode* codes, std::span<ForecastKey> keys);

}  // namespace calsweep::input
