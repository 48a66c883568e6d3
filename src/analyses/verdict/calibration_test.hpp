// One test of calibration that needs no choice of bins. docs/methods.md has the formulas.
#pragma once

#include <cmath>
#include <cstdint>

#include "engine/residuals/residuals.hpp"

namespace calsweep::analyses {

/// A sum of residuals over neighbouring features: the slope's alone, or zones.
struct Contrast {
  std::uint32_t first = 0, end = 0;
  double weight = 0;  ///< Its share of the test's error.
  double sum = 0;
  double observed = 0;  ///< Its variance as the clusters show it,
  double implied = 0;   ///< and as calibration implies it.

  [[nodiscard]] bool is_slope() const { return first == engine::kZones; }
  [[nodiscard]] bool is_shift() const { return end - first == engine::kZones; }
  [[nodiscard]] double error() const { return std::sqrt(std::max(observed, implied)); }
};

struct CalibrationTest {
  double p_value = 1;
  Contrast strongest;
  Contrast shift;  ///< Over all zones.
};

CalibrationTest test_calibration(const engine::Residuals& residuals, std::uint64_t clusters);

}  // namespace calsweep::analyses
