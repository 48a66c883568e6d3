// Forecasts near 0 or 1. Their errors are too few to move a sum of residuals, so they are counted.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace calsweep::analyses {

struct Tails {
  static constexpr std::uint32_t kLimits = 5;
  /// Distances from 0 or 1.
  static constexpr std::array<double, kLimits> kDoubts = {1e-2, 1e-3, 1e-4, 1e-5, 1e-6};
  /// A row's marks are bits. The first few say that it was wrong, and within that limit. These two
  /// are for forecasts of exactly 0 or 1, which are within no limit.
  static constexpr std::uint32_t kSureAndWrong = kLimits, kSure = kLimits + 1;

  static bool is_within(double probability, std::uint32_t limit) {
    return std::min(probability, 1 - probability) <= kDoubts[limit] + 1e-12;
  }
  static std::uint8_t marks_of(double probability, bool happened) {
    const std::uint32_t wrong = happened == (probability < 0.5) ? 1 : 0;
    if (probability == 0 || probability == 1) return 1U << kSure | wrong << kSureAndWrong;
    std::uint8_t marks = 0;
    for (std::uint32_t limit = 0; limit < kLimits && is_within(probability, limit); ++limit)
      marks |= wrong << limit;
    return marks;
  }
  /// Adds the errors that calibration implies for so many rows, under each limit.
  static void expect_errors(double probability, double rows, std::array<double, kLimits>& errors) {
    for (std::uint32_t limit = 0; limit < kLimits && is_within(probability, limit); ++limit)
      errors[limit] += rows * std::min(probability, 1 - probability);
  }
};

}  // namespace calsweep::analyses
