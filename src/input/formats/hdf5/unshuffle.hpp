#pragma once

#include <cstddef>
#include <span>

namespace calsweep::input {

/// Undoes HDF5's shuffle, which stores the first byte of every element, then the second, and so on.
void unshuffle(std::span<const char> shuffled, std::size_t element_bytes, char* out);

}  // namespace calsweep::input
