// How often intervals held the truth and tests rejected, over many archives, and at what width.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "calsweep/analyze.hpp"

namespace calsweep::test {

/// What the tables leave empty is not counted.
struct Measured {
  /// The share of archives in which each interval held the truth, and each test rejected.
  std::map<std::string, double> shares;
  /// Each interval's mean width over the ideal one, which is 2 x 1.96 standard deviations of its
  /// estimate over the archives. For "rate" and "band", both widths are summed over the bins.
  std::map<std::string, double> widths;
};

struct Estimate {
  double value, low, high;

  [[nodiscard]] bool misses(double truth) const {
    return truth < low - 1e-7 || truth > high + 1e-7;
  }
};

/// The interval's columns are `ends` and then "low" and "high".
inline Estimate estimate_in(const Table& table, const std::string& value, const std::string& ends,
                            std::size_t row = 0) {
  return {table.numbers(value)[row], table.numbers(ends + "low")[row],
          table.numbers(ends + "high")[row]};
}

inline bool has_finding(const Results& results, const char* kind) {
  return std::ranges::count(results.tables.at("findings").texts("kind"), kind) > 0;
}

/// One figure's estimates and intervals over the archives.
struct WidthSums {
  double archives = 0, values = 0, squares = 0, widths = 0;

  [[nodiscard]] double ideal_width() const {
    return 2 * 1.96 *
           std::sqrt(std::max(0.0, squares - values * values / archives) / (archives - 1));
  }
};

class Scorecard {
 public:
  void add(const std::string& name, bool counts, bool yes) {
    if (!counts) return;
    ++shares_[name].second;
    shares_[name].first += yes ? 1 : 0;
  }
  void add_width(const std::string& name, const Estimate& estimate, std::size_t bin) {
    if (std::isnan(estimate.low)) return;
    WidthSums& sums = widths_[name][bin];
    ++sums.archives;
    sums.values += estimate.value;
    sums.squares += estimate.value * estimate.value;
    sums.widths += estimate.high - estimate.low;
  }
  void add_interval(const std::string& name, const Estimate& estimate, double truth,
                    std::size_t bin = 0) {
    add(name, !std::isnan(estimate.low),
        !std::isnan(truth + estimate.high) && !estimate.misses(truth));
    add_width(name, estimate, bin);
  }
  [[nodiscard]] Measured measured() const {
    Measured result;
    for (const auto& [name, share] : shares_) result.shares[name] = share.first / share.second;
    for (const auto& [name, bins] : widths_) {
      double found = 0, ideal = 0;
      for (const auto& [bin, sums] : bins) {
        if (sums.archives < 2) continue;
        found += sums.widths / sums.archives;
        ideal += sums.ideal_width();
      }
      // Rival contracts fix the mean gap at 0.
      if (ideal > 1e-9) result.widths[name] = found / ideal;
    }
    return result;
  }

 private:
  std::map<std::string, std::pair<double, double>> shares_;
  std::map<std::string, std::map<std::size_t, WidthSums>> widths_;
};

}  // namespace calsweep::test
