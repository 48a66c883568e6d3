#pragma once

#include <cstddef>

namespace calsweep::analyses {

/// What a slice's P-value is multiplied by. Half of the error goes to the whole archive, which is
/// slice 0, and the other slices share the rest.
inline double multiplicity(std::size_t slice, std::size_t slices) {
  return slices == 1 ? 1 : 2 * static_cast<double>(slice == 0 ? 1 : slices - 1);
}

/// A test finds a gap four times in five if that is so many standard errors beyond its critical
/// size.
inline constexpr double kFourInFive = 0.8416212336;

}  // namespace calsweep::analyses
