// Exact quantiles of a stream of replicates, from the few values beyond them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/ratios.hpp"
#include "kernels/cpu/simd.hpp"

namespace calsweep::engine {

/// A figure in each replicate of a tile.
using TileValues = std::array<double, kernels::kTile>;

template <class ValueAt>
TileValues tile_values(const ValueAt& value_at) {
  TileValues values;
  for (std::size_t lane = 0; lane < kernels::kTile; ++lane) values[lane] = value_at(lane);
  return values;
}

/// How many values a tail needs to give the quantile that `share` of them exceed.
inline std::uint32_t tail_size(double share, std::uint32_t replicates) {
  return static_cast<std::uint32_t>(share * replicates) + 2;
}

/// Keeps the largest values.
class Tail {
 public:
  Tail() = default;
  explicit Tail(std::uint32_t size) : size_(size) {}

  /// Adds each value times `sign`. NaN stands for no value.
  void add(const TileValues& values, double sign = 1) {
    TileValues beyond;
    std::size_t count = 0;
    for (const double value : values) {
      beyond[count] = sign * value + 0;  // No negative zero, whose place in a sort is not fixed.
      count += sign * value > floor_ ? 1 : 0;
    }
    values_.insert(values_.end(), beyond.begin(), beyond.begin() + count);
    if (values_.size() < std::size_t{kSlack} * size_) return;
    kernels::simd::sort_falling(values_);
    values_.resize(size_);
    floor_ = values_.back();
  }

  /// The value that `share` of the `count` values exceed, interpolated as NumPy does.
  [[nodiscard]] double quantile(double share, double count) const {
    if (count == 0) return kNoValue;
    const double place = share * (count - 1);
    const auto whole = static_cast<std::size_t>(place);
    std::vector<double> values = values_;
    kernels::simd::sort_falling(values);
    const double next = values[std::min(whole + 1, values.size() - 1)];
    return values[whole] + (place - static_cast<double>(whole)) * (next - values[whole]);
  }

  void members(auto& visit) { visit(size_, floor_, values_); }

  static constexpr std::uint32_t kSlack = 2;

 private:
  std::uint32_t size_ = 0;
  double floor_ = -std::numeric_limits<double>::infinity();
  std::vector<double> values_;
};

/// Leaves out NaN. The order of the additions is fixed.
inline void add_values(kernels::Moments& moments, const TileValues& values) {
  constexpr std::size_t kStrands = 4;
  double count[kStrands] = {}, sum[kStrands] = {}, squares[kStrands] = {};
  for (std::size_t first = 0; first < kernels::kTile; first += kStrands) {
    CALSWEEP_LANES
    for (std::size_t i = 0; i < kStrands; ++i) {
      const double value = values[first + i];
      const double term = std::isnan(value) ? 0 : value;
      count[i] += std::isnan(value) ? 0 : 1;
      sum[i] += term;
      squares[i] += term * term;
    }
  }
  for (std::size_t i = 0; i < kStrands; ++i) {
    moments = {moments.count + count[i], moments.sum + sum[i], moments.squares + squares[i]};
  }
}

/// With `lost` degrees of freedom.
inline double variance_of(const kernels::Moments& moments, int lost = 1) {
  if (moments.count <= lost) return kNoValue;
  const double spread = moments.squares - moments.sum * moments.sum / moments.count;
  return std::max(0.0, spread / (moments.count - lost));
}

/// Both tails of a figure's replicates.
class Spread {
 public:
  Spread() = default;
  explicit Spread(std::uint32_t tail) : negated_(tail), upper_(tail) {}

  void add(const TileValues& values) {
    add_values(moments_, values);
    negated_.add(values, -1);
    upper_.add(values);
  }

  [[nodiscard]] double low(double share) const { return 0 - negated_.quantile(share, count()); }
  [[nodiscard]] double high(double share) const { return upper_.quantile(share, count()); }
  [[nodiscard]] double count() const { return moments_.count; }
  [[nodiscard]] const kernels::Moments& moments() const { return moments_; }

  void members(auto& visit) { visit(moments_, negated_, upper_); }

 private:
  kernels::Moments moments_;
  Tail negated_;
  Tail upper_;
};

}  // namespace calsweep::engine
