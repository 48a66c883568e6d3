// Random numbers for the synthetic worlds.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

namespace calsweep::test {

/// The standard library's distributions differ between versions, so these are written out.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}
  double uniform() { return (static_cast<double>(bits_() >> 11) + 0.5) * 0x1p-53; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  /// More often low than high.
  double chance() { return std::pow(uniform(), 1.5); }

 private:
  std::mt19937_64 bits_;
};

inline double any_day(Dice& dice, double days = 365) { return std::floor(dice.uniform() * days); }
inline double normal_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

inline double moved(double p, double slope, double shift) {
  return 1 / (1 + std::exp(-slope * std::log(p / (1 - p)) - shift));
}

}  // namespace calsweep::test
