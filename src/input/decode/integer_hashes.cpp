#include "input/decode/integer_hashes.hpp"

#include <fmt/format.h>

#include <array>

#include "input/decode/labels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/decode/integer_hashes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace calsweep::input::HWY_NAMESPACE {

constexpr std::size_t kBlockIds = 32;
/// Fewer equal neighbours are hashed faster in a block than as a run.
constexpr std::size_t kShortestRun = 4;
using SmallHashes = std::span<const std::uint64_t>;  ///< Of 0, 1, 2 and so on.

HWY_INLINE bool has_four_to_eight_digits(std::int64_t id) {
  return id >= 1'000 && id < 100'000'000;
}

/// The text of a number below 10,000, with leading zeros and the first digit in the lowest byte.
/// `* 5243 >> 19` divides by 100, and `* 103 >> 10` divides both halves by 10 at once.
HWY_INLINE std::uint32_t four_digits(std::uint32_t number) {
  const std::uint32_t hundreds = number * 5243 >> 19;
  const std::uint32_t pairs = hundreds | (number - hundreds * 100) << 16;
  const std::uint32_t tens = (pairs * 103 >> 10) & 0x000F'000F;
  return tens | (pairs - tens * 10) << 8 | 0x3030'3030;
}

/// XXH3 of four to eight bytes, from the first four and the last four. Its values never change.
HWY_INLINE std::uint64_t short_xxh3(std::uint64_t first, std::uint64_t last, std::uint64_t bytes) {
  constexpr std::uint64_t kSecret = 0xC73A'B174'C5EC'D5A2, kPrime = 0x9FB2'1C65'1E98'DF25;
  std::uint64_t hash = (first << 32 | last) ^ kSecret;
  hash = (hash ^ (hash << 49 | hash >> 15) ^ (hash << 24 | hash >> 40)) * kPrime;
  hash = (hash ^ ((hash >> 35) + bytes)) * kPrime;
  return hash ^ hash >> 28;
}

/// Right only if it `has_four_to_eight_digits`.
HWY_INLINE std::uint64_t hash_of_digits(std::uint32_t id) {
  const std::uint32_t high = four_digits(id / 10'000), low = four_digits(id % 10'000);
  const auto is_below = [id](std::uint32_t bound) { return (id - bound) >> 31; };
  const std::uint64_t leading_zeros =
      is_below(10'000) + is_below(100'000) + is_below(1'000'000) + is_below(10'000'000);
  const std::uint64_t digits = std::uint64_t{low} << 32 | high;
  return short_xxh3(digits >> 8 * leading_zeros, low, 8 - leading_zeros);
}

/// The compiler vectorises this for each target. Returns whether every hash is right.
HWY_INLINE bool hash_block_of_digits(const std::int64_t* HWY_RESTRICT ids,
                                     std::uint64_t* HWY_RESTRICT hashes) {
  std::int64_t others = 0;
#pragma omp simd reduction(+ : others)
  for (std::size_t at = 0; at < kBlockIds; ++at) {
    hashes[at] = hash_of_digits(static_cast<std::uint32_t>(ids[at]));
    others += has_four_to_eight_digits(ids[at]) ? 0 : 1;
  }
  return others == 0;
}

HWY_INLINE std::uint64_t hash_one(std::int64_t id, SmallHashes of_small) {
  if (id >= 0 && id < std::ssize(of_small)) return of_small[id];
  return has_four_to_eight_digits(id) ? hash_of_digits(id) : hash_integer(id);
}

void hash_all(const std::int64_t* ids, std::uint64_t* hashes, std::size_t count,
              SmallHashes of_small) {
  std::size_t at = 0;
  while (at + kBlockIds <= count) {
    const std::int64_t id = ids[at];
    if (id == ids[at + kShortestRun - 1]) {
      const std::uint64_t hash = hash_one(id, of_small);
      for (; at < count && ids[at] == id; ++at) hashes[at] = hash;
    } else if (has_four_to_eight_digits(id) && hash_block_of_digits(ids + at, hashes + at)) {
      at += kBlockIds;
    } else {
      for (const std::size_t end = at + kBlockIds; at < end; ++at)
        hashes[at] = hash_one(ids[at], of_small);
    }
  }
  for (; at < count; ++at) hashes[at] = hash_one(ids[at], of_small);
}

}  // namespace calsweep::input::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::input {

HWY_EXPORT(hash_all);

std::uint64_t hash_integer(std::int64_t id) {
  const fmt::format_int text(id);
  return hash_label({text.data(), is_gap(id) ? 0 : text.size()});
}

void hash_integers(std::span<const std::int64_t> ids, std::span<std::uint64_t> hashes) {
  static const auto kOfSmall = [] {
    std::array<std::uint64_t, 1000> known{};
    for (std::int64_t id = 0; id < std::ssize(known); ++id) known[id] = hash_integer(id);
    return known;
  }();
  HWY_DYNAMIC_DISPATCH(hash_all)(ids.data(), hashes.data(), ids.size(), kOfSmall);
}

}  // namespace calsweep::input
#endif
