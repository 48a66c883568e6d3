// Counter-based random numbers: any replicate can be made anywhere, in any order.
// Users' seeds depend on every mapping here, and known-answer tests fix them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/portable_math.hpp"

namespace calsweep::kernels {

/// Replicates are made and stored in tiles of this many.
inline constexpr std::uint32_t kTile = 128;

/// The top byte of a counter, which keeps the uses of one seed apart. Cluster weights have 0.
enum class RandomUse : std::uint32_t { row_weight = 1, noise, recalibration = 4, verdict };

struct RandomBits {
  std::uint64_t low;
  std::uint64_t high;
};

/// Seven rounds pass BigCrush, by its authors' tests, and ten leave a margin. Weights are
/// most of a run's random numbers, and take seven.
inline constexpr int kWeightRounds = 7;
inline constexpr std::uint32_t kPhiloxMultiplier0 = 0xD251'1F53;
inline constexpr std::uint32_t kPhiloxMultiplier1 = 0xCD9E'8D57;
inline constexpr std::uint32_t kPhiloxKeyStep0 = 0x9E37'79B9;
inline constexpr std::uint32_t kPhiloxKeyStep1 = 0xBB67'AE85;

/// Philox4x32 (Salmon, Moraes, Dror and Shaw 2011) of the counter (subject, index, last).
template <int Rounds = 10>
CALSWEEP_HOST_DEVICE RandomBits philox(std::uint64_t key, std::uint64_t subject,
                                       std::uint32_t index, std::uint32_t last) {
  auto x0 = static_cast<std::uint32_t>(subject);
  auto x1 = static_cast<std::uint32_t>(subject >> 32);
  std::uint32_t x2 = index;
  std::uint32_t x3 = last;
  auto key0 = static_cast<std::uint32_t>(key);
  auto key1 = static_cast<std::uint32_t>(key >> 32);
  CALSWEEP_UNROLL
  for (int round = 0; round < Rounds; ++round) {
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

template <int Rounds = 10>
CALSWEEP_HOST_DEVICE RandomBits random_bits(std::uint64_t seed, RandomUse use,
                                            std::uint64_t subject, std::uint32_t index,
                                            std::uint32_t attempt = 0) {
  return philox<Rounds>(seed, subject, index, static_cast<std::uint32_t>(use) << 24 | attempt);
}

/// Inside (0, 1).
CALSWEEP_HOST_DEVICE double uniform(std::uint64_t bits) {
  return same_bits<double>(bits >> 12 | 0x3FF0'0000'0000'0000) - (1 - 0x1p-53);
}

inline constexpr int kMaxWeight = 4;

/// A cluster's weight is the number of thresholds that four random bits reach. The first half of a
/// tile's replicates has the weights 0 to 3 with the chances 6, 6, 2 and 2 in 16; the second half
/// has 0, 1, 2 and 4 with 5, 8, 2 and 1. Each has a mean and a variance of exactly 1. Together they
/// have a skewness of 9/8 and a kurtosis of 4, where Poisson(1) has 1 and 4.
CALSWEEP_HOST_DEVICE constexpr std::uint8_t weight_threshold(int half, int k) {
  constexpr std::uint8_t kThresholds[2][kMaxWeight] = {{6, 12, 14, 16}, {5, 13, 15, 15}};
  return kThresholds[half][k];
}

/// The weight of each nibble, in its place. A byte's low nibble is of the first half.
CALSWEEP_HOST_DEVICE std::uint64_t weights_of_nibbles(std::uint64_t nibbles) {
  constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
  const std::uint64_t low = nibbles & 0xF * kOnes;
  const std::uint64_t high = nibbles >> 4 & 0xF * kOnes;
  std::uint64_t weights = 0;
  CALSWEEP_UNROLL
  for (int k = 0; k < kMaxWeight; ++k) {
    weights += (low + (16 - weight_threshold(0, k)) * kOnes) >> 4 & kOnes;
    weights += (high + (16 - weight_threshold(1, k)) * kOnes) & kOnes << 4;
  }
  return weights;
}

/// A cluster's weights in a tile are one cache line: byte i holds the replicates i and 64 + i.
inline constexpr std::size_t kWeightRowBytes = kTile / 2;
inline constexpr std::uint32_t kWordWeights = 16;
inline constexpr std::uint32_t kWordsInTile = kTile / kWordWeights;
inline constexpr std::uint32_t kDrawsInTile = kWordsInTile / 2;
/// This many weights can be added in a byte.
inline constexpr std::uint32_t kByteTerms = 255 / kMaxWeight;

/// The nibbles behind a quarter of a cluster's weights in the tile `draw / kDrawsInTile`. One
/// Philox block serves the tile: draw k > 0 is the block XOR itself turned by k bytes. So any two
/// replicates are independent, and a mean or a share over replicates is exactly as precise as if
/// all were.
CALSWEEP_HOST_DEVICE RandomBits cluster_nibbles(std::uint64_t seed, std::uint64_t label_hash,
                                                std::uint32_t draw) {
  const auto [low, high] = philox<kWeightRounds>(seed, label_hash, draw / kDrawsInTile, 0);
  const std::uint32_t turn = draw % kDrawsInTile * 8;
  if (turn == 0) return {low, high};
  return {low ^ (low >> turn | high << (64 - turn)), high ^ (high >> turn | low << (64 - turn))};
}

/// Their weights, in two words.
CALSWEEP_HOST_DEVICE RandomBits cluster_weights(std::uint64_t seed, std::uint64_t label_hash,
                                                std::uint32_t draw) {
  const RandomBits bits = cluster_nibbles(seed, label_hash, draw);
  return {weights_of_nibbles(bits.low), weights_of_nibbles(bits.high)};
}

/// One of those weights.
CALSWEEP_HOST_DEVICE int cluster_weight(std::uint64_t seed, std::uint64_t label_hash,
                                        std::uint32_t replicate) {
  const std::uint32_t half = replicate / kWeightRowBytes % 2, byte = replicate % kWeightRowBytes;
  const RandomBits bits = cluster_nibbles(
      seed, label_hash, replicate / kTile * kDrawsInTile + byte / sizeof(RandomBits));
  const auto nibble = (byte / 8 % 2 == 0 ? bits.low : bits.high) >> (byte % 8 * 8 + half * 4) & 0xF;
  int weight = 0;
  CALSWEEP_UNROLL
  for (int k = 0; k < kMaxWeight; ++k)
    weight += nibble >= (half == 0 ? weight_threshold(0, k) : weight_threshold(1, k)) ? 1 : 0;
  return weight;
}

/// The replicate, in its tile, of a word's weight `at`: the low nibbles, then the high ones.
CALSWEEP_HOST_DEVICE std::uint32_t replicate_in_tile(std::uint32_t word, std::uint32_t at) {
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
