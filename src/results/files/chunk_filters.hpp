#pragma once

#include <cstddef>
#include <vector>

namespace calsweep::results {

inline constexpr int kGzipLevel = 1;

/// Does to a chunk what libhdf5's shuffle and gzip filters would, without the library's lock.
/// `values` may hold fewer than `chunk_rows` values of `width` bytes.
void shuffle_and_deflate(std::vector<std::byte>& values, std::size_t width, std::size_t chunk_rows);

}  // namespace calsweep::results
