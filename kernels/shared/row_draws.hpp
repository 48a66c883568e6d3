// The bootstrap by row. The rows of a stratum share one draw, which stands for the sum of their
// weights: its mean and its variance are their number.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/shared/random.hpp"

namespace calsweep::kernels {

/// Rows with one outcome and one probability, or nearly one. A few rows each draw a weight as a
/// cluster does. More take one number from a smooth curve with the skewness of a Poisson count.
/// Either way the total is at least 0, and at most kMaxWeight times the sample's.
class Stratum {
 public:
  static constexpr std::uint32_t kMostWeights = 16;

  /// Weighted rows are worth fewer equal ones, which share the total.
  Stratum(std::uint64_t identity, double total, double worth) : identity_(identity), total_(total) {
    const double whole = std::floor(worth + 1e-6);
    if (whole <= kMostWeights) {
      weights_ = static_cast<std::uint32_t>(whole);
      step_ = total / std::sqrt(std::fmax(worth, whole) * whole);
      return;
    }
    step_ = total / worth;
    // The skew adds 1/18 to the variance, and rounding the total adds 1/12.
    spread_ =
        static_cast<float>(std::sqrt(worth - 1.0 / 18 - 1 / (12 * std::fmax(step_ * step_, 1))));
  }

  /// How many weights it adds up, or 0 if it draws from the curve.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t weights() const { return weights_; }
  /// What stands for a cluster's hash in `cluster_weights`.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t hash_of_row(std::uint32_t row) const {
    return identity_ + row * std::uint64_t{0x9E37'79B9'7F4A'7C15};
  }
  /// Whether its total is the plain sum of its weights.
  [[nodiscard]] bool is_sum_of_weights() const { return step_ == 1 && total_ == weights_; }
  [[nodiscard]] CALSWEEP_HOST_DEVICE double total_of_weights(int sum) const {
    return total_ + rint((sum - static_cast<int>(weights_)) * step_);
  }

  static constexpr std::uint32_t kFieldsInDraw = 8;
  /// Sixteen bits for each of the replicates from `draw * kFieldsInDraw` on.
  [[nodiscard]] CALSWEEP_HOST_DEVICE RandomBits fields(std::uint64_t seed,
                                                       std::uint32_t draw) const {
    return random_bits<kWeightRounds>(seed, RandomUse::row_weight, identity_, draw);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE double total_of_field(std::uint16_t field) const {
    const float z = nearly_normal(field);
    return total_ + rint((spread_ * z + (z * z - 1) * (1.0F / 6)) * step_);
  }

  /// Its total in one replicate.
  [[nodiscard]] CALSWEEP_HOST_DEVICE double draw(std::uint64_t seed,
                                                 std::uint32_t replicate) const {
    if (weights_ == 0) {
      const RandomBits bits = fields(seed, replicate / kFieldsInDraw);
      const std::uint64_t word = replicate % kFieldsInDraw < 4 ? bits.low : bits.high;
      return total_of_field(static_cast<std::uint16_t>(word >> (replicate % 4 * 16)));
    }
    int sum = 0;
    for (std::uint32_t row = 0; row < weights_; ++row)
      sum += cluster_weight(seed, hash_of_row(row), replicate);
    return total_of_weights(sum);
  }

 private:
  /// Tukey's lambda distribution at 1/8, whose variance is here 1 and whose kurtosis is 3.05. It
  /// needs only square roots, which every device rounds alike.
  CALSWEEP_HOST_DEVICE static float nearly_normal(std::uint16_t field) {
    const auto eighth_root = [](float x) { return sqrtf(sqrtf(sqrtf(x))); };
    const float u = (static_cast<float>(field) + 0.5F) * 0x1p-16F;
    return 5.3867648F * (eighth_root(u) - eighth_root(1 - u));
  }

  std::uint64_t identity_;
  double total_;
  double step_;  ///< What one unit of its draw adds to the total.
  float spread_ = 0;
  std::uint32_t weights_ = 0;
};

}  // namespace calsweep::kernels
