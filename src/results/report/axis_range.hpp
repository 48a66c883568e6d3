// The part of 0 to 1 that both axes of a reliability diagram cover. page/axes.js does the same.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "core/result_rows.hpp"

namespace calsweep::results::report {

/// Axes are cut only for data that lie this near to 0, or this near to 1.
inline constexpr double kWidestCut = 0.2;

struct AxisRange {
  struct Mark {
    double value;
    bool is_labelled;
  };

  double low = 0;
  double high = 1;
  int decimals = 1;  ///< Enough for each label.
  bool in_log_odds = false;

  [[nodiscard]] double length() const { return high - low; }
  [[nodiscard]] bool is_cut() const { return low > 0 || high < 1; }
  [[nodiscard]] double clamped(double value) const { return std::clamp(value, low, high); }
  /// From 0 at `low` to 1 at `high`. In log-odds, what lies beyond is just outside.
  [[nodiscard]] double place(double value) const;
  /// Tenths of the range, or decades.
  [[nodiscard]] std::vector<Mark> marks() const;
  /// Cut axes drop trailing zeros.
  [[nodiscard]] std::string label(double value) const;
};

/// The whole decades that hold every point and inner edge, but for 0 and 1.
AxisRange log_odds_range(std::span<const BinRow> bins);

/// The shortest range of 1, 2 or 5 times a power of ten, from 0 or up to 1, that holds every point,
/// interval and band, and the histogram beyond its outermost bar. Failing that, 0 to 1. Under a
/// rule for the tails it is the range in log-odds.
AxisRange fitted_range(std::span<const BinRow> bins, std::span<const HistogramRow> histogram);

}  // namespace calsweep::results::report
