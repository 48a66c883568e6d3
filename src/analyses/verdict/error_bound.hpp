// The size of a slice's error: the largest sum of residuals over any run of half zones, for each
// forecast. docs/methods.md has the formulas.
#pragma once

#include "analyses/verdict/variances.hpp"

namespace calsweep::analyses {

/// These are sums, not yet divided by the slice's weight.
struct ErrorSize {
  double seen = 0;
  double least = 0, most = 0;  ///< One-sided bounds. The first only serves to order slices.
};

ErrorSize error_size(const Variances& variances, double confidence);

}  // namespace calsweep::analyses
