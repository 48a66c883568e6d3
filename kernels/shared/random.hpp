// Counter-based random numbers: any replicate can be made anywhere, in any order.
// Users' seeds depend on every mapping here, and known-answer tests fix them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/forecast_key.hpp"

namespace calsweep::kernels {

/// Replicates are made and stored in tiles of this many.
inline constexpr std::uint32_t kTile = 128;

/// The top byte of a counter, which keeps the uses of one seed apart.
enum class RandomUse : std::uint32_t { cluster_weight, row_weight, noise, halves, recalibration };

struct RandomBits {
  std::uint64_t low;
  std::uint64_t high;
};

inline constexpr int kPhiloxRounds = 10;
inline constexpr std::uint32_t kPhiloxMultiplier0 = 0xD251'1F53;
inline constexpr std::uint32_t kPhiloxMultiplier1 = 0xCD9E'8D57;
inline constexpr std::uint32_t kPhiloxKeyStep0 = 0x9E37'79B9;
inline constexpr std::uint32_t kPhiloxKeyStep1 = 0xBB67'AE85;

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011) of the counter (subject, index, last).
CALSWEEP_HOST_DEVICE RandomBits philox(std::uint64_t key, std::uint64_t subject,
                                       std::uint32_t index, std::uint32_t last) {
  auto x0 = static_cast<std::uint32_t>(subject);
  auto x1 = static_cast<std::uint32_t>(subject >> 32);
  std::uint32_t x2 = index;
  std::uint32_t x3 = last;
  auto key0 = static_cast<std::uint32_t>(key);
  auto key1 = static_cast<std::uint32_t>(key >> 32);
  CALSWEEP_UNROLL
  for (int round = 0; round < kPhiloxRounds; ++round) {
    const std::uint64_t product0 = std::uint64_t{kPhiloxMultiplier0} * x0;
    const std::uint64_t product1 = std::uint64_t{kPhiloxMultiplier1} * x2;
    x0 = static_cast<std::uint32_t>(product1 >> 32) ^ x1 ^ key0;
    x1 = static_cast<std::uint32_t>(product1);
    x2 = static_cast<std::uint32_t>(product0 >> 32) ^ x3 ^ key1;
    x3 = static_cast<std::uint32_t>(product0);
    key0 += kPhiloxKeyStep0;
    key1 += kPhiloxKeyStep1;
  }
  return {std::uint64_t{x1} << 32 | x0, std::uint64_t{x3} << 32 | x2};
}

CALSWEEP_HOST_DEVICE RandomBits random_bits(std::uint64_t seed, RandomUse use,
                                            std::uint64_t subject, std::uint32_t index,
                                            std::uint32_t attempt = 0) {
  return philox(seed, subject, index, static_cast<std::uint32_t>(use) << 24 | attempt);
}

inline constexpr int kMaxWeight = 5;

/// A weight is the number of these that a random byte reaches. That is Poisson(1) in 256ths: 94,
/// 95, 46, 16, 4 and 1 of them, which have a mean and a variance of exactly 1.
CALSWEEP_HOST_DEVICE constexpr std::uint8_t weight_threshold(int k) {
  constexpr std::uint8_t kThresholds[kMaxWeight] = {94, 189, 235, 251, 255};
  return kThresholds[k];
}

/// The weight of each byte, in its place.
CALSWEEP_HOST_DEVICE std::uint64_t weights_of_bytes(std::uint64_t bytes) {
  // Every other byte has room to carry into the next.
  constexpr std::uint64_t kOnes = 0x0001'0001'0001'0001;
  const std::uint64_t even = bytes & 0xFF * kOnes;
  const std::uint64_t odd = bytes >> 8 & 0xFF * kOnes;
  std::uint64_t weights = 0;
  CALSWEEP_UNROLL
  for (int k = 0; k < kMaxWeight; ++k) {
    const std::uint64_t lift = (256 - weight_threshold(k)) * kOnes;
    weights += ((even + lift) >> 8 & kOnes) + ((odd + lift) & kOnes << 8);
  }
  return weights;
}

/// A weight takes a nibble, so that a cluster's weights in a tile are one cache line.
inline constexpr std::uint32_t kWordWeights = 16;
inline constexpr std::uint32_t kWordsInTile = kTile / kWordWeights;
inline constexpr std::size_t kWeightRowBytes = kTile / 2;

/// A cluster's weights in one word of the tile `word / kWordsInTile`. The low nibbles are eight
/// replicates of the tile's first half, and the high ones the same of its second half.
CALSWEEP_HOST_DEVICE std::uint64_t cluster_weights(std::uint64_t seed, std::uint64_t label_hash,
                                                   std::uint32_t word) {
  const RandomBits bits = random_bits(seed, RandomUse::cluster_weight, label_hash, word);
  return weights_of_bytes(bits.low) | weights_of_bytes(bits.high) << 4;
}

/// The replicate, in its tile, of a word's weight `at`: the low nibbles, then the high ones.
CALSWEEP_HOST_DEVICE std::uint32_t lane_of(std::uint32_t word, std::uint32_t at) {
  return at / 8 * (kTile / 2) + word % kWordsInTile * 8 + at % 8;
}

/// Mean 0, variance 1 and nearly normal: the sum of eight uniform numbers.
CALSWEEP_HOST_DEVICE double unit_noise(std::uint64_t seed, std::uint32_t bin,
                                       std::uint32_t replicate) {
  constexpr std::uint64_t kFields = 0x0000'FFFF'0000'FFFF;
  constexpr double kRootOfTwelveEighths = 1.224744871391589;
  const RandomBits bits = random_bits(seed, RandomUse::noise, bin, replicate);
  const std::uint64_t pairs = (bits.low & kFields) + (bits.low >> 16 & kFields) +
                              (bits.high & kFields) + (bits.high >> 16 & kFields);
  const auto sum = static_cast<std::int32_t>((pairs & 0xFFFF'FFFF) + (pairs >> 32));
  return (sum - 4 * 65535) * (kRootOfTwelveEighths / 65536);
}

}  // namespace calsweep::kernels
