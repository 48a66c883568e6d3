// A run of stored values as probabilities.
#pragma once

#include <span>
#include <vector>

#include "calsweep/plan.hpp"
#include "core/forecast_key.hpp"
#include "input/source/column.hpp"

namespace calsweep::input {

/// On the file's scale, before rounding. NaN for a gap, and infinity for other text.
void probabilities_in(const Values& run, const ColumnInfo& column, bool percent,
                      std::vector<double>& numbers);

class ProbabilityReader {
 public:
  explicit ProbabilityReader(const InputPlan& plan)
      : percent_(plan.percent), decimals_(static_cast<int>(plan.decimals)) {}

  /// Gives each value's key with the outcome "no", and lists the rows that are invalid. Returns how
  /// many values the rounding changed.
  std::size_t read(const Values& run, const ColumnInfo& column, std::vector<ForecastKey>& keys,
                   std::vector<std::size_t>& wrong_rows);
  /// The last run before rounding, on the file's scale.
  [[nodiscard]] std::span<const double> values() const { return values_; }

 private:
  bool percent_;
  int decimals_;
  std::vector<double> numbers_;
  std::span<const double> values_;
};

}  // namespace calsweep::input
