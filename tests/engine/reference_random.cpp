// The random numbers of a replicate, one at a time.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <numeric>

#include "reference.hpp"

namespace calsweep::test::reference {
namespace {

/// Philox4x32's output as eight 16-bit numbers.
std::array<unsigned, 8> philox_fields(std::uint64_t key, std::array<std::uint64_t, 4> x,
                                      std::uint64_t rounds) {
  for (std::uint64_t round = 0; round < rounds; ++round) {
    const std::uint64_t a = x[0] * 0xD2511F53;
    const std::uint64_t b = x[2] * 0xCD9E8D57;
    x = {b >> 32 ^ x[1] ^ (key + round * 0x9E3779B9), b,
         a >> 32 ^ x[3] ^ ((key >> 32) + round * 0xBB67AE85), a};
    for (std::uint64_t& word : x) word &= 0xFFFFFFFF;
  }
  std::array<unsigned, 8> fields = {};
  for (int at = 0; at < 8; ++at) fields[at] = x[at / 2] >> (at % 2 * 16) & 0xFFFF;
  return fields;
}

}  // namespace

int weight(std::uint64_t seed, std::int64_t question, int replicate) {
  const std::string label = std::to_string(question);
  const std::uint64_t hash = XXH3_64bits(label.data(), label.size());
  const std::uint64_t tile = replicate / 128;
  const auto fields = philox_fields(seed, {hash & 0xFFFFFFFF, hash >> 32, tile, 0}, 7);
  const bool second_half = replicate % 128 >= 64;
  const auto nibble_of_byte = [&](int byte) {
    const int nibble = byte % 16 * 2 + (second_half ? 1 : 0);
    return static_cast<int>(fields[nibble / 4] >> (nibble % 4 * 4) & 0xF);
  };
  const int turn = replicate % 64 / 16;
  int rest = nibble_of_byte(replicate) ^ (turn > 0 ? nibble_of_byte(replicate + turn) : 0);
  int k = 0;
  for (const int share : second_half ? std::array{5, 8, 2, 0} : std::array{6, 6, 2, 2}) {
    k += (rest -= share) >= 0 ? 1 : 0;
  }
  return k;
}

double noise(std::uint64_t seed, std::uint64_t bin, std::uint64_t replicate) {
  const auto fields = philox_fields(seed, {bin, 0, replicate, 2 << 24}, 10);
  return (std::accumulate(fields.begin(), fields.end(), 0.0) / 65536 - 4 * 65535.0 / 65536) /
         std::sqrt(8.0 / 12);
}

}  // namespace calsweep::test::reference
