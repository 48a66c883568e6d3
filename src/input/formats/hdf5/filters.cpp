#include "input/formats/hdf5/filters.hpp"

#include <blosc.h>
#include <libdeflate.h>
#include <zstd.h>
extern "C" {
#include <lzf.h>
}

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

#include "input/formats/hdf5/library.hpp"
#include "input/formats/hdf5/unshuffle.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {
namespace {

constexpr H5Z_filter_t kLzf = 32000;
constexpr H5Z_filter_t kBlosc = 32001;
constexpr H5Z_filter_t kZstd = 32015;
constexpr std::size_t kChecksumBytes = 4;

/// Each decompressor returns the bytes that it wrote, or 0 if the input is corrupt or too large.
std::size_t inflate(std::span<const char> in, std::span<char> out) {
  thread_local const std::unique_ptr<libdeflate_decompressor,
                                     decltype(&libdeflate_free_decompressor)>
      decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  std::size_t bytes = 0;
  const auto result = libdeflate_zlib_decompress(decompressor.get(), in.data(), in.size(),
                                                 out.data(), out.size(), &bytes);
  return result == LIBDEFLATE_SUCCESS ? bytes : 0;
}

std::size_t decompress(H5Z_filter_t id, std::span<const char> in, std::span<char> out) {
  if (in.empty()) return 0;
  if (id == H5Z_FILTER_DEFLATE) return inflate(in, out);
  if (id == kLzf) return lzf_decompress(in.data(), in.size(), out.data(), out.size());
  if (id == kZstd) {
    const std::size_t bytes = ZSTD_decompress(out.data(), out.size(), in.data(), in.size());
    return ZSTD_isError(bytes) != 0 ? 0 : bytes;
  }
  std::size_t bytes = 0;
  if (blosc_cbuffer_validate(in.data(), in.size(), &bytes) < 0) return 0;
  return std::max(0, blosc_decompress_ctx(in.data(), out.data(), out.size(), 1));
}

/// HDF5 sums big-endian words, and appends both sums in little-endian order.
bool has_right_fletcher32(std::span<const char> bytes) {
  if (bytes.size() < kChecksumBytes) return false;
  const std::size_t size = bytes.size() - kChecksumBytes;
  const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(bytes[at]); };
  std::uint64_t sum = 0;
  std::uint64_t sum_of_sums = 0;
  for (std::size_t at = 0; at < size; at += 2) {
    sum += byte(at) << 8 | (at + 1 < size ? byte(at + 1) : 0);
    sum_of_sums += sum;
    if (at % (1 << 20) != 0) continue;
    sum %= 65535;
    sum_of_sums %= 65535;
  }
  const auto matches = [&](std::uint64_t total, std::size_t at) {
    return total % 65535 == (byte(at) | byte(at + 1) << 8) % 65535U;
  };
  return matches(sum, size) && matches(sum_of_sums, size + 2);
}

/// A filter as libhdf5 calls it. Only the formats know the decoded size, so it tries larger ones.
template <H5Z_filter_t Id>
std::size_t library_filter(unsigned flags, std::size_t, const unsigned*, std::size_t bytes,
                           std::size_t* capacity, void** buffer) {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  for (std::size_t room = std::max<std::size_t>(8 * bytes, 1 << 20); room < 8 * kMaxChunkBytes;
       room *= 8) {
    const std::size_t size = std::min(room, kMaxChunkBytes);
    void* out = H5allocate_memory(size, false);
    if (out == nullptr) return 0;
    const std::size_t decoded =
        decompress(Id, {static_cast<const char*>(*buffer), bytes}, {static_cast<char*>(out), size});
    H5free_memory(decoded == 0 ? out : std::exchange(*buffer, out));
    if (decoded == 0) continue;
    *capacity = size;
    return decoded;
  }
  return 0;
}

template <H5Z_filter_t Id>
bool register_filter(const char* name) {
  const H5Z_class2_t filter = {H5Z_CLASS_T_VERS,  Id, 1, 1, name, nullptr, nullptr,
                               library_filter<Id>};
  return H5Zregister(&filter) >= 0;
}

}  // namespace

std::vector<Filter> filters_of(hid_t creation) {
  std::vector<Filter> filters(checked(H5Pget_nfilters(creation)));
  for (unsigned at = 0; at < filters.size(); ++at) {
    std::array<unsigned, 16> values{};
    std::array<char, 64> name{};
    std::size_t count = values.size();
    unsigned flags = 0;
    filters[at].id = checked(H5Pget_filter2(creation, at, &flags, &count, values.data(),
                                            name.size() - 1, name.data(), nullptr));
    filters[at].name = name.data();
    filters[at].values.assign(values.begin(), values.begin() + std::min(count, values.size()));
  }
  return filters;
}

bool is_own_filter(const Filter& filter) {
  return filter.id == H5Z_FILTER_SHUFFLE || filter.id == H5Z_FILTER_DEFLATE ||
         filter.id == H5Z_FILTER_FLETCHER32 || filter.id == kLzf || filter.id == kBlosc ||
         filter.id == kZstd;
}

std::optional<std::span<const char>> undo_filters(std::span<const Filter> filters,
                                                  std::uint32_t skipped,
                                                  std::span<const char> stored,
                                                  std::size_t chunk_bytes,
                                                  std::array<ByteBuffer, 2>& buffers) {
  std::span<const char> bytes = stored;
  std::size_t spare = 1;
  for (std::size_t at = filters.size(); at-- > 0;) {
    const Filter& filter = filters[at];
    if ((skipped >> at & 1) != 0) continue;
    if (filter.id == H5Z_FILTER_FLETCHER32) {
      if (!has_right_fletcher32(bytes)) return std::nullopt;
      bytes = bytes.first(bytes.size() - kChecksumBytes);
      continue;
    }
    // libhdf5 gives no size to a shuffle of strings, and then marks it as skipped.
    if (filter.id == H5Z_FILTER_SHUFFLE && filter.values.empty()) return std::nullopt;
    const std::span<char> out =
        buffers[spare].take(std::max(bytes.size(), chunk_bytes + kChecksumBytes));
    spare = 1 - spare;
    if (filter.id == H5Z_FILTER_SHUFFLE) unshuffle(bytes, filter.values[0], out.data());
    bytes = out.first(filter.id == H5Z_FILTER_SHUFFLE ? bytes.size()
                                                      : decompress(filter.id, bytes, out));
  }
  if (bytes.size() != chunk_bytes) return std::nullopt;
  return bytes;
}

bool provide_filter(const Filter& filter) {
  if (H5Zfilter_avail(filter.id) > 0) return true;
  if (filter.id == kLzf) return register_filter<kLzf>("lzf");
  if (filter.id == kBlosc) return register_filter<kBlosc>("blosc");
  return filter.id == kZstd && register_filter<kZstd>("zstd");
}

}  // namespace calsweep::input
