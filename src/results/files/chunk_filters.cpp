#include "results/files/chunk_filters.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/contract.hpp"

namespace calsweep::results {
namespace {

template <std::size_t Width>
void shuffle_in_vectors(const std::byte* __restrict values, std::size_t rows,
                        std::size_t chunk_rows, std::byte* __restrict planes) {
#pragma omp simd
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t byte = 0; byte < Width; ++byte)
      planes[byte * chunk_rows + row] = values[row * Width + byte];
  }
}

void shuffle(std::span<const std::byte> values, std::size_t width, std::size_t chunk_rows,
             std::byte* planes) {
  constexpr std::size_t kRowsInCache = 256;
  const std::size_t rows = values.size() / width;
  if (width == sizeof(double))
    return shuffle_in_vectors<sizeof(double)>(values.data(), rows, chunk_rows, planes);
  for (std::size_t first = 0; first < rows; first += kRowsInCache) {
    const std::size_t count = std::min(kRowsInCache, rows - first);
    for (std::size_t byte = 0; byte < width; ++byte) {
      const std::byte* in = &values[first * width + byte];
      std::byte* out = &planes[byte * chunk_rows + first];
      for (std::size_t row = 0; row < count; ++row) out[row] = in[row * width];
    }
  }
}

}  // namespace

void shuffle_and_deflate(std::vector<std::byte>& values, std::size_t width,
                         std::size_t chunk_rows) {
  thread_local std::vector<std::byte> planes;
  if (values.size() < chunk_rows * width) planes.clear();  // The rest must be zeros.
  planes.resize(chunk_rows * width);
  shuffle(values, width, chunk_rows, planes.data());
  thread_local std::vector<std::uint8_t> workspace(ISAL_DEF_LVL1_DEFAULT);
  values.resize(planes.size() + planes.size() / 1000 +
                64);  // Room for it to store them as they are.
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.level = kGzipLevel;
  stream.level_buf = workspace.data();
  stream.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream.gzip_flag = IGZIP_ZLIB;
  stream.end_of_stream = 1;
  stream.next_in = reinterpret_cast<std::uint8_t*>(planes.data());
  stream.avail_in = static_cast<std::uint32_t>(planes.size());
  stream.next_out = reinterpret_cast<std::uint8_t*>(values.data());
  stream.avail_out = static_cast<std::uint32_t>(values.size());
  expect(isal_deflate_stateless(&stream) == COMP_OK, "a compressed chunk fits its room");
  values.resize(stream.total_out);
}

}  // namespace calsweep::results
