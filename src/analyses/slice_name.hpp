// A slice as the tables name it.
#pragma once

#include "core/result_rows.hpp"
#include "slicing/slices.hpp"

namespace calsweep::analyses {

inline SliceName name_of(const slicing::Slice& slice) {
  return {slice.population, slice.group, slice.period};
}

}  // namespace calsweep::analyses
