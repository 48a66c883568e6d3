// Signs that a column, a file or a part of the rows holds fractions where another scale was named.
#pragma once

#include <cstdint>
#include <span>

#include "core/forecast_key.hpp"

namespace calsweep::input {

/// Counts of one file's values in one column, as they are written.
struct ScaleClues {
  std::uint64_t up_to_one = 0;  ///< And above 0.
  std::uint64_t above_one = 0, negative = 0;
  std::uint64_t just_below_one = 0, just_above_one = 0;  ///< Within a factor of two of it.
  /// Of resolved rows from 0.1 to below 1: their events, and those that fractions would predict.
  std::uint64_t events = 0, hundredths_predicted = 0;

  void add(double value);
  /// `keys` have the rows' outcomes. Without them, no row counts as resolved.
  void add(std::span<const double> values, std::span<const ForecastKey> keys = {});
  void operator+=(const ScaleClues& more);

  /// Whether the values below 1 are fractions among greater ones. The outcomes tell, if there are
  /// enough. If not, it takes a pile of values below 1 with none like it just above.
  [[nodiscard]] bool has_fractions_among_others(double one) const;
  /// Whether this file of `files` stays within 1 too long to be like the rest of the `whole`.
  [[nodiscard]] bool is_fractions_beside(const ScaleClues& whole, std::size_t files) const;
};

}  // namespace calsweep::input
