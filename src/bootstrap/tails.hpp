// Exact quantiles of a stream of replicates, from the few values beyond them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "kernels/sweep_plan.hpp"
#include "stats/ratios.hpp"

namespace calsweep {

/// How many values a tail needs to give the quantile that `share` of them exceed.
inline std::uint32_t tail_size(double share, std::uint32_t replicates) {
  return static_cast<std::uint32_t>(share * replicates) + 2;
}

/// Keeps the largest values.
class Tail {
 public:
  Tail() = default;
  explicit Tail(std::uint32_t size) : size_(size) {}

  void add(double value) {
    if (value <= floor_) return;
    values_.push_back(value);
    if (values_.size() < std::size_t{kSlack} * size_) return;
    std::nth_element(values_.begin(), values_.begin() + size_ - 1, values_.end(), std::greater());
    values_.resize(size_);
    floor_ = values_.back();
  }

  /// The value that `share` of the `count` values exceed, interpolated as NumPy does.
  [[nodiscard]] double quantile(double share, double count) const {
    if (count == 0) return kNoValue;
    const double place = share * (count - 1);
    const auto whole = static_cast<std::ptrdiff_t>(place);
    std::vector<double> values = values_;
    const auto nearer = values.begin() + whole;
    std::nth_element(values.begin(), nearer, values.end(), std::greater());
    if (nearer + 1 == values.end()) return *nearer;
    const double next = *std::max_element(nearer + 1, values.end());
    return *nearer + (place - static_cast<double>(whole)) * (next - *nearer);
  }

  void members(auto& visit) { visit(size_, floor_, values_); }

  static constexpr std::uint32_t kSlack = 2;

 private:
  std::uint32_t size_ = 0;
  double floor_ = -std::numeric_limits<double>::infinity();
  std::vector<double> values_;
};

inline void add_value(Moments& moments, double value) {
  moments.count += 1;
  moments.sum += value;
  moments.squares += value * value;
}

/// With `lost` degrees of freedom.
inline double variance_of(const Moments& moments, int lost = 1) {
  if (moments.count <= lost) return kNoValue;
  const double spread = moments.squares - moments.sum * moments.sum / moments.count;
  return std::max(0.0, spread / (moments.count - lost));
}

/// Both tails of a figure's replicates.
class Spread {
 public:
  Spread() = default;
  explicit Spread(std::uint32_t tail) : negated_(tail), upper_(tail) {}

  void add(double value) {
    add_value(moments_, value);
    negated_.add(-value);
    upper_.add(value);
  }

  [[nodiscard]] double low(double share) const { return 0 - negated_.quantile(share, count()); }
  [[nodiscard]] double high(double share) const { return upper_.quantile(share, count()); }
  [[nodiscard]] double count() const { return moments_.count; }
  [[nodiscard]] const Moments& moments() const { return moments_; }

  void members(auto& visit) { visit(moments_, negated_, upper_); }

 private:
  Moments moments_;
  Tail negated_;
  Tail upper_;
};

}  // namespace calsweep
