// The cluster bootstrap's two loops in explicit SIMD.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_clusters.cpp"
#include <hwy/foreach_target.h>
// Highway needs this order.
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace calsweep::kernels::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

HWY_INLINE void move_partial(std::size_t total, TileTotals tile) {
  const PartialTotal partial = std::exchange(tile.partials[total], {});
  tile.partial_terms[total] = 0;
  std::int64_t* sums = tile.totals + total * kTile;
  for (std::size_t pair = 0; pair < kTile / 2; ++pair) {
    sums[2 * pair] += partial.even[pair];
    sums[2 * pair + 1] += partial.odd[pair];
  }
}

void finish_loop(std::size_t totals, TileTotals tile) {
  for (std::size_t total = 0; total < totals; ++total) {
    if (tile.partial_terms[total] > 0) move_partial(total, tile);
  }
}

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE || HWY_TARGET == HWY_SVE_256 || \
    HWY_TARGET == HWY_SVE2_128

// Without vectors of a fixed size, the GPU's bodies serve.
void weights_loop(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights) {
  auto* out = reinterpret_cast<std::uint64_t*>(weights);
  for (const std::uint64_t hash : label_hashes) {
    for (std::uint32_t word = 0; word < kWordsInTile; ++word) {
      *out++ = cluster_weights(seed, hash, tile * kWordsInTile + word);
    }
  }
}

void terms_loop(const TermBlock& block, const std::uint8_t* weights, TileTotals tile) {
  for (const TermRun run : block.runs) {
    for (std::uint32_t word = 0; word < kWordsInTile; ++word) {
      std::int32_t sums[kWordWeights] = {};
      sum_run(run, block.clusters.data(), block.digits.data(),
              reinterpret_cast<const std::uint64_t*>(weights) + word, kWordsInTile, sums);
      for (std::uint32_t at = 0; at < kWordWeights; ++at) {
        tile.totals[std::size_t{run.total} * kTile + lane_of(word, at)] += std::int64_t{sums[at]}
                                                                           << run.shift;
      }
    }
  }
}

#else

using Bytes = hn::CappedTag<std::uint8_t, 64>;
constexpr Bytes kU8;
constexpr hn::Repartition<std::uint16_t, Bytes> kU16;
constexpr hn::Repartition<std::int16_t, Bytes> kI16;
constexpr hn::Repartition<std::uint32_t, Bytes> kU32;
constexpr hn::Repartition<std::int32_t, Bytes> kI32;
constexpr hn::Repartition<std::uint64_t, Bytes> kU64;
constexpr std::size_t kVectorBytes = hn::MaxLanes(kU8);
using U8 = hn::Vec<Bytes>;
using U16 = hn::Vec<decltype(kU16)>;
using U32 = hn::Vec<decltype(kU32)>;
using I32 = hn::Vec<decltype(kI32)>;

/// Philox keeps each word in the low half of a 64-bit lane, where the multiplier reads it.
HWY_INLINE U32 high_half(U32 x) {
  return hn::BitCast(kU32, hn::ShiftRight<32>(hn::BitCast(kU64, x)));
}
HWY_INLINE U32 times(U32 x, std::uint32_t multiplier) {
  return hn::BitCast(kU32, hn::MulEven(x, hn::Set(kU32, multiplier)));
}

/// Adds `Unit` times the weight of each of the eight bytes of two words.
template <std::uint8_t Unit>
HWY_INLINE U8 add_weights(U8 sums, U32 low, U32 high) {
  const U8 bytes = hn::BitCast(kU8, hn::OddEven(hn::Shuffle2301(high), low));
  // One table of sixteen holds the two rarest steps.
  static_assert(weight_threshold(2) < 240 && weight_threshold(3) == 251);
  alignas(16) static constexpr std::uint8_t kFrom240[16] = {
      0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, Unit, Unit, Unit, Unit, 2 * Unit};
  const U8 above = hn::SaturatedSub(bytes, hn::Set(kU8, 240));
  sums = hn::Add(sums, hn::TableLookupBytes(hn::LoadDup128(kU8, kFrom240), above));
  CALSWEEP_UNROLL
  for (int k = 0; k < 3; ++k) {
    const auto reached = hn::Gt(bytes, hn::Set(kU8, weight_threshold(k) - 1));
#if HWY_TARGET <= HWY_AVX3
    sums = hn::IfThenElse(reached, hn::Add(sums, hn::Set(kU8, Unit)), sums);
#else
    sums = hn::Add(sums, hn::IfThenElseZero(reached, hn::Set(kU8, Unit)));
#endif
  }
  return sums;
}

struct RoundKeys {
  std::uint32_t low[kPhiloxRounds];
  std::uint32_t high[kPhiloxRounds];
};

/// A vector of weights for each of several clusters, which hides the multiplier's latency.
template <std::size_t Clusters>
HWY_INLINE void draw_vectors(const RoundKeys& keys, const std::uint64_t* hashes, U32 words,
                             std::uint8_t* weights) {
  U32 x0[Clusters], x1[Clusters], x2[Clusters], x3[Clusters];
  CALSWEEP_UNROLL
  for (std::size_t i = 0; i < Clusters; ++i) {
    // In the first round, the hash's half of the work is the same in every lane.
    const std::uint64_t product = std::uint64_t{kPhiloxMultiplier0} * (hashes[i] & 0xFFFF'FFFF);
    x1[i] = times(words, kPhiloxMultiplier1);
    x0[i] = hn::Xor(high_half(x1[i]), hn::Set(kU32, (hashes[i] >> 32) ^ keys.low[0]));
    x2[i] = hn::Set(kU32, (product >> 32) ^ keys.high[0]);
    x3[i] = hn::Set(kU32, static_cast<std::uint32_t>(product));
  }
  CALSWEEP_UNROLL
  for (std::size_t round = 1; round < kPhiloxRounds; ++round) {
    CALSWEEP_UNROLL
    for (std::size_t i = 0; i < Clusters; ++i) {
      const U32 product0 = times(x0[i], kPhiloxMultiplier0);
      const U32 product1 = times(x2[i], kPhiloxMultiplier1);
      x0[i] = hn::Xor3(high_half(product1), x1[i], hn::Set(kU32, keys.low[round]));
      x1[i] = product1;
      x2[i] = hn::Xor3(high_half(product0), x3[i], hn::Set(kU32, keys.high[round]));
      x3[i] = product0;
    }
  }
  CALSWEEP_UNROLL
  for (std::size_t i = 0; i < Clusters; ++i) {
    const U8 low = add_weights<1>(hn::Zero(kU8), x0[i], x1[i]);
    hn::Store(add_weights<16>(low, x2[i], x3[i]), kU8, weights + i * kWeightRowBytes);
  }
}

void weights_loop(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights) {
  constexpr std::size_t kTogether = HWY_TARGET <= HWY_AVX3 ? 6 : 3;
  RoundKeys keys;
  for (std::uint32_t round = 0; round < kPhiloxRounds; ++round) {
    keys.low[round] = static_cast<std::uint32_t>(seed) + round * kPhiloxKeyStep0;
    keys.high[round] = static_cast<std::uint32_t>(seed >> 32) + round * kPhiloxKeyStep1;
  }
  for (std::size_t offset = 0; offset < kWeightRowBytes; offset += kVectorBytes) {
    const U32 words =
        hn::BitCast(kU32, hn::Iota(kU64, (std::uint64_t{tile} * kWeightRowBytes + offset) / 8));
    std::size_t at = 0;
    for (; at + kTogether <= label_hashes.size(); at += kTogether) {
      draw_vectors<kTogether>(keys, &label_hashes[at], words,
                              weights + at * kWeightRowBytes + offset);
    }
    for (; at < label_hashes.size(); ++at) {
      draw_vectors<1>(keys, &label_hashes[at], words, weights + at * kWeightRowBytes + offset);
    }
  }
}

HWY_INLINE U16 even_bytes(U16 pairs) { return hn::And(pairs, hn::Set(kU16, 0xFF)); }
HWY_INLINE U8 low_nibbles(U8 bytes) { return hn::And(bytes, hn::Set(kU8, 0x0F)); }
HWY_INLINE U8 high_nibbles(U8 bytes) { return hn::ShiftRight<4>(bytes); }
HWY_INLINE U8 weights_of(std::uint16_t cluster, const std::uint8_t* weights) {
  return hn::Load(kU8, weights + std::size_t{cluster} * kWeightRowBytes);
}

/// Three weights add up inside a nibble, so the halves of a byte part once for every three terms.
HWY_INLINE void add_unit_run(const std::uint16_t* clusters, std::size_t terms,
                             const std::uint8_t* weights, PartialTotal& partial) {
  static_assert(3 * kMaxWeight < 16 && kByteTerms % 3 == 0);
  constexpr std::size_t kVectors = kTile / kVectorBytes;
  for (std::size_t first = 0; first < terms; first += kByteTerms) {
    const std::size_t stop = std::min<std::size_t>(first + kByteTerms, terms);
    U8 bytes[kVectors];
    for (U8& sum : bytes) sum = hn::Zero(kU8);
    const auto add_terms = [&]<std::size_t Terms>(std::size_t term) HWY_ATTR {
      CALSWEEP_UNROLL
      for (std::size_t v = 0; v < kVectors / 2; ++v) {
        U8 nibbles = weights_of(clusters[term], weights + v * kVectorBytes);
        for (std::size_t i = 1; i < Terms; ++i)
          nibbles = hn::Add(nibbles, weights_of(clusters[term + i], weights + v * kVectorBytes));
        bytes[v] = hn::Add(bytes[v], low_nibbles(nibbles));
        bytes[kVectors / 2 + v] = hn::Add(bytes[kVectors / 2 + v], high_nibbles(nibbles));
      }
    };
    std::size_t term = first;
    for (; term + 3 <= stop; term += 3) add_terms.template operator()<3>(term);
    for (; term < stop; ++term) add_terms.template operator()<1>(term);
    CALSWEEP_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const U16 pairs = hn::BitCast(kU16, bytes[v]);
      std::uint16_t* even = partial.even + v * kVectorBytes / 2;
      std::uint16_t* odd = partial.odd + v * kVectorBytes / 2;
      hn::Store(hn::Add(hn::Load(kU16, even), even_bytes(pairs)), kU16, even);
      hn::Store(hn::Add(hn::Load(kU16, odd), hn::ShiftRight<8>(pairs)), kU16, odd);
    }
  }
}

/// Takes terms in pairs, which one multiply-add of 16-bit lanes weighs together.
HWY_INLINE void add_scaled_run(TermRun run, const std::uint16_t* clusters,
                               const std::int16_t* digits, const std::uint8_t* weights,
                               std::int64_t* totals) {
  constexpr std::size_t kVectors = 2;  // The low nibbles, and the high ones.
  alignas(64) std::int32_t by_byte[4][kTile / 4];
  for (std::size_t offset = 0; offset < kWeightRowBytes; offset += kVectorBytes) {
    I32 sums[4 * kVectors], spare[4 * kVectors];
    for (std::size_t i = 0; i < 4 * kVectors; ++i) sums[i] = spare[i] = hn::Zero(kI32);
    for (std::size_t term = 0; term < run.terms; term += 2) {
      std::int32_t digit_pair = 0;
      std::memcpy(&digit_pair, digits + term, sizeof digit_pair);
      const auto both_digits = hn::BitCast(kI16, hn::Set(kI32, digit_pair));
      const U8 first = weights_of(clusters[term], weights + offset);
      const U8 second = weights_of(clusters[term + 1], weights + offset);
      CALSWEEP_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        const U32 a = hn::BitCast(kU32, v == 0 ? low_nibbles(first) : high_nibbles(first));
        const U32 b = hn::BitCast(kU32, v == 0 ? low_nibbles(second) : high_nibbles(second));
        const U16 low = hn::OddEven(hn::BitCast(kU16, hn::ShiftLeft<16>(b)), hn::BitCast(kU16, a));
        const U16 high =
            hn::OddEven(hn::BitCast(kU16, b), hn::BitCast(kU16, hn::ShiftRight<16>(a)));
        const U16 pairs[4] = {even_bytes(low), hn::ShiftRight<8>(low), even_bytes(high),
                              hn::ShiftRight<8>(high)};
        CALSWEEP_UNROLL
        for (std::size_t byte = 0; byte < 4; ++byte) {
          const std::size_t i = 4 * v + byte;
          sums[i] = hn::ReorderWidenMulAccumulate(kI32, hn::BitCast(kI16, pairs[byte]), both_digits,
                                                  sums[i], spare[i]);
        }
      }
    }
    CALSWEEP_UNROLL
    for (std::size_t i = 0; i < 4 * kVectors; ++i) {
      hn::Store(hn::RearrangeToOddPlusEven(sums[i], spare[i]), kI32,
                by_byte[i % 4] + (offset + i / 4 * kWeightRowBytes) / 4);
    }
  }
  for (std::size_t word = 0; word < kTile / 4; ++word) {
    CALSWEEP_UNROLL
    for (std::size_t byte = 0; byte < 4; ++byte) {
      totals[4 * word + byte] += std::int64_t{by_byte[byte][word]} << run.shift;
    }
  }
}

void terms_loop(const TermBlock& block, const std::uint8_t* weights, TileTotals tile) {
  for (const TermRun run : block.runs) {
    const std::uint16_t* clusters = block.clusters.data() + run.first;
    if (run.scaled) {
      add_scaled_run(run, clusters, block.digits.data() + run.first, weights,
                     tile.totals + std::size_t{run.total} * kTile);
      continue;
    }
    if (tile.partial_terms[run.total] + run.terms > 0xFFFF / kMaxWeight) {
      move_partial(run.total, tile);
    }
    tile.partial_terms[run.total] += run.terms;
    add_unit_run(clusters, run.terms, weights, tile.partials[run.total]);
  }
}

#endif

}  // namespace calsweep::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::kernels::simd {

HWY_EXPORT(weights_loop);
HWY_EXPORT(terms_loop);
HWY_EXPORT(finish_loop);

void draw_weights(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights) {
  HWY_DYNAMIC_DISPATCH(weights_loop)(seed, label_hashes, tile, weights);
}

void add_terms(const TermBlock& block, const std::uint8_t* weights, TileTotals tile) {
  HWY_DYNAMIC_DISPATCH(terms_loop)(block, weights, tile);
}

void finish_terms(std::size_t totals, TileTotals tile) {
  HWY_DYNAMIC_DISPATCH(finish_loop)(totals, tile);
}

}  // namespace calsweep::kernels::simd
#endif
