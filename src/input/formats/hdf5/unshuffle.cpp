#include "input/formats/hdf5/unshuffle.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/formats/hdf5/unshuffle.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace calsweep::input::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR || HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_NEON || HWY_HAVE_SCALABLE

std::size_t unshuffle_most(const std::uint8_t*, std::size_t, std::size_t, std::uint8_t*) {
  return 0;  // These targets have no arrays of vectors.
}

#else

using Bytes = hn::CappedTag<std::uint8_t, 64>;
constexpr std::size_t kLanes = hn::MaxLanes(Bytes());
constexpr std::size_t kBlock = 16;  // Interleaving stays inside blocks of this many bytes.

/// Transposes `Planes` planes of one vector of elements. Block b of `tile[j]` is then piece j of
/// elements 16b to 16b + 15, laid end to end.
template <std::size_t Planes>
HWY_INLINE void transpose(const std::uint8_t* in, std::size_t count, std::size_t planes_present,
                          std::uint8_t (&tile)[Planes][kLanes]) {
  hn::Vec<Bytes> rows[Planes];
  for (std::size_t plane = 0; plane < Planes; ++plane) {
    rows[plane] = hn::LoadU(Bytes(), in + std::min(plane, planes_present - 1) * count);
  }
#pragma GCC unroll 4
  for (std::size_t round = 1; round < Planes; round *= 2) {
    hn::Vec<Bytes> next[Planes];
    for (std::size_t at = 0; at < Planes / 2; ++at) {
      next[2 * at] = hn::InterleaveLower(Bytes(), rows[at], rows[at + Planes / 2]);
      next[2 * at + 1] = hn::InterleaveUpper(Bytes(), rows[at], rows[at + Planes / 2]);
    }
    for (std::size_t at = 0; at < Planes; ++at) rows[at] = next[at];
  }
  for (std::size_t at = 0; at < Planes; ++at) hn::StoreU(rows[at], Bytes(), tile[at]);
}

template <std::size_t Size>
std::size_t unshuffle_words(const std::uint8_t* in, std::size_t count, std::uint8_t* out) {
  std::size_t first = 0;
  for (; first + kLanes <= count; first += kLanes) {
    alignas(64) std::uint8_t tile[Size][kLanes];
    transpose<Size>(in + first, count, Size, tile);
    for (std::size_t piece = 0; piece < Size * kLanes / kBlock; ++piece) {
      std::memcpy(out + first * Size + piece * kBlock, &tile[piece % Size][piece / Size * kBlock],
                  kBlock);
    }
  }
  return first;
}

/// Sixteen planes at a time. A shorter element's excess bytes are overwritten by the next ones.
std::size_t unshuffle_strings(const std::uint8_t* in, std::size_t count, std::size_t size,
                              std::uint8_t* out) {
  const std::size_t present = std::min(size, kBlock);
  std::size_t first = 0;
  for (; first + kLanes + kBlock <= count; first += kLanes) {
    for (std::size_t start = 0; start < size; start += kBlock) {
      const std::size_t plane = std::min(start, size - present);
      alignas(64) std::uint8_t tile[kBlock][kLanes];
      transpose<kBlock>(in + plane * count + first, count, present, tile);
      std::uint8_t* element = out + first * size + plane;
      for (std::size_t block = 0; block < kLanes; block += kBlock) {
        for (std::size_t at = 0; at < kBlock; ++at, element += size) {
          std::memcpy(element, &tile[at][block], kBlock);
        }
      }
    }
  }
  return first;
}

/// Returns how many elements it did.
std::size_t unshuffle_most(const std::uint8_t* in, std::size_t count, std::size_t size,
                           std::uint8_t* out) {
  if (size == 2) return unshuffle_words<2>(in, count, out);
  if (size == 4) return unshuffle_words<4>(in, count, out);
  if (size == 8) return unshuffle_words<8>(in, count, out);
  return unshuffle_strings(in, count, size, out);
}

#endif

}  // namespace calsweep::input::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::input {

HWY_EXPORT(unshuffle_most);

void unshuffle(std::span<const char> shuffled, std::size_t element_bytes, char* out) {
  const std::size_t count = element_bytes > 1 ? shuffled.size() / element_bytes : 0;
  std::size_t element = HWY_DYNAMIC_DISPATCH(unshuffle_most)(
      reinterpret_cast<const std::uint8_t*>(shuffled.data()), count, element_bytes,
      reinterpret_cast<std::uint8_t*>(out));
  for (; element < count; ++element) {
    for (std::size_t byte = 0; byte < element_bytes; ++byte) {
      out[element * element_bytes + byte] = shuffled[byte * count + element];
    }
  }
  std::ranges::copy(shuffled.subspan(count * element_bytes), out + count * element_bytes);
}

}  // namespace calsweep::input
#endif
