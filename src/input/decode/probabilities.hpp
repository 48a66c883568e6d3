// A run of stored values as probabilities.
#pragma once

#include <span>
#include <vector>

#include "core/forecast_key.hpp"
#include "input/source/column.hpp"
#include "input/source/scale.hpp"

namespace calsweep::input {

/// On the file's scale, before rounding. NaN for a gap, and infinity for other text.
void probabilities_in(const Values& run, const ColumnInfo& column, const Scale& scale,
                      std::vector<double>& numbers);

class ProbabilityReader {
 public:
  ProbabilityReader(Scale scale, std::int64_t decimals)
      : scale_(scale), decimals_(static_cast<int>(decimals)) {}

  /// Gives each value's key with the outcome "no", and lists the rows that are invalid. Returns how
  /// many values the rounding changed.
  std::size_t read(const Values& run, const ColumnInfo& column, std::vector<ForecastKey>& keys,
                   std::vector<std::size_t>& wrong_rows);
  /// The last run before rounding, on the file's scale.
  [[nodiscard]] std::span<const double> values() const { return values_; }
  /// Whether that run's value says 0 or 1 before any rounding.
  [[nodiscard]] bool states_certainty(std::size_t row) const {
    const double probability = scale_.probability_of(values_[row]);
    return probability <= 0 || probability >= 1;
  }

 private:
  Scale scale_;
  int decimals_;
  std::vector<double> numbers_, converted_;
  std::span<const double> values_;
};

}  // namespace calsweep::input
