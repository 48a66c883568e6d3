// The part of 0 to 1 that both axes of a reliability diagram cover. page/axes.js does the same.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "core/result_rows.hpp"

namespace calsweep::results::report {

/// Axes are cut only for data that lie this near to 0, or this near to 1.
inline constexpr double kWidestCut = 0.2;

struct AxisRange {
  double low = 0;
  double high = 1;
  int decimals = 1;  ///< Enough for each fifth of the range.

  [[nodiscard]] double length() const { return high - low; }
  [[nodiscard]] bool is_cut() const { return low > 0 || high < 1; }
  [[nodiscard]] double clamped(double value) const { return std::clamp(value, low, high); }
  /// Cut axes drop trailing zeros.
  [[nodiscard]] std::string label(double value) const;
};

/// The shortest range of 1, 2 or 5 times a power of ten, from 0 or up to 1, that holds every point,
/// interval and band, and the histogram beyond its outermost bar. Failing that, 0 to 1.
AxisRange fitted_range(std::span<const BinRow> bins, std::span<const HistogramRow> histogram);

}  // namespace calsweep::results::report
