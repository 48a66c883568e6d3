#include "input/decode/integer_hashes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/decode/integer_hashes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace calsweep::input::HWY_NAMESPACE {

/// The eight digits of a number below 1e8, the first in the lowest byte. Each step halves every
/// group of digits, dividing by a multiplication.
HWY_INLINE std::uint64_t eight_digits(std::uint64_t number) {
  const std::uint64_t high = number * 109'951'163 >> 40;
  const std::uint64_t fours = high | (number - high * 10'000) << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000'007F'0000'007F;
  const std::uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F'000F'000F'000F;
  return tens | (twos - tens * 10) << 8 | 0x3030'3030'3030'3030;
}

/// XXH3 of four to eight bytes, from the first four and the last four. Its values never change.
HWY_INLINE std::uint64_t short_xxh3(std::uint64_t first, std::uint64_t last, std::uint64_t bytes) {
  constexpr std::uint64_t kSecret = 0xC73A'B174'C5EC'D5A2, kPrime = 0x9FB2'1C65'1E98'DF25;
  std::uint64_t hash = (first << 32 | last) ^ kSecret;
  hash = (hash ^ (hash << 49 | hash >> 15) ^ (hash << 24 | hash >> 40)) * kPrime;
  hash = (hash ^ ((hash >> 35) + bytes)) * kPrime;
  return hash ^ hash >> 28;
}

/// The compiler vectorises this for each target.
void hash_all(std::uint64_t* values, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    const std::uint64_t id = values[at];
    const auto is_below = [id](std::uint64_t bound) { return (id - bound) >> 63; };
    const std::uint64_t zeros =
        is_below(10'000) + is_below(100'000) + is_below(1'000'000) + is_below(10'000'000);
    const std::uint64_t digits = eight_digits(id);
    values[at] = short_xxh3(digits >> 8 * zeros, digits >> 32, 8 - zeros);
  }
}

}  // namespace calsweep::input::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::input {

HWY_EXPORT(hash_all);

void hash_usual_ids(std::span<std::uint64_t> values) {
  HWY_DYNAMIC_DISPATCH(hash_all)(values.data(), values.size());
}

}  // namespace calsweep::input
#endif
