#include "results/files/chunk_filters.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

namespace calsweep::results {

void shuffle_and_deflate(std::vector<std::byte>& values, std::size_t width, std::size_t chunk_rows,
                         int level) {
  constexpr std::size_t kRowsInCache = 256;
  const std::size_t rows = values.size() / width;
  std::vector<std::byte> planes(chunk_rows * width);
  for (std::size_t first = 0; first < rows; first += kRowsInCache) {
    const std::size_t count = std::min(kRowsInCache, rows - first);
    for (std::size_t byte = 0; byte < width; ++byte) {
      const std::byte* in = &values[first * width + byte];
      std::byte* out = &planes[byte * chunk_rows + first];
      for (std::size_t row = 0; row < count; ++row) out[row] = in[row * width];
    }
  }
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  values.resize(libdeflate_zlib_compress_bound(compressor.get(), planes.size()));
  values.resize(libdeflate_zlib_compress(compressor.get(), planes.data(), planes.size(),
                                         values.data(), values.size()));
}

}  // namespace calsweep::results
