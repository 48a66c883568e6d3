// One test of calibration that needs no choice of bins. docs/methods.md has the formulas.
#pragma once

#include <cstdint>

#include "analyses/verdict/variances.hpp"

namespace calsweep::analyses {

/// A sum of residuals over neighbouring features: the slope's alone, or zones.
struct Contrast : Estimate {
  std::uint32_t first = 0, end = 0;
  double weight = 0;  ///< Its share of the test's error.

  [[nodiscard]] bool is_slope() const { return first == kZones; }
};

struct CalibrationTest {
  double p_value = 1;
  Contrast strongest;
  Contrast shift;  ///< Over all zones.
};

CalibrationTest test_calibration(const Variances& variances);

}  // namespace calsweep::analyses
