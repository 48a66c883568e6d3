// Under --classes: the whole distribution that each row of a batch was taken from.
#pragma once

#include <cstddef>
#include <span>

namespace calsweep::input {

struct Distribution {
  std::span<const double> values;  ///< NaN for a class that has none.
  double one = 1;                  ///< What stands for certainty among them.
  double sum = 0, squares = 0;
  std::size_t given = 0;  ///< The classes that have a value.
  /// The first of the largest, or one that is impossible, which makes its row invalid.
  std::size_t top = 0;
  bool is_possible = true;
  std::size_t truth = 0;  ///< Past the values if no class is known to be right.
};

struct ClassRows {
  std::span<const Distribution> distributions;
  /// By row of the batch: its distribution, and its class in that.
  std::span<const std::size_t> sources, picks;
  std::size_t forecaster = 0;
  bool has_each_class = false;
};

}  // namespace calsweep::input
