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

/// Moves the total's partial sums into its wide ones, and returns those.
HWY_FLATTEN HWY_NOINLINE std::int64_t* make_wide(std::uint32_t total, TileTotals tile) {
  std::int64_t* wide = tile.wide + std::size_t{total} * kTile;
  tile.write(total, wide);
  tile.states[total] = {0, true};
  return wide;
}

void widen_loop(TileTotals tile, std::uint32_t totals) {
  for (std::uint32_t total = 0; total < totals; ++total) make_wide(total, tile);
}

HWY_INLINE std::int64_t* wide_sums(std::uint32_t total, TileTotals tile) {
  return tile.states[total].has_wide ? tile.wide + std::size_t{total} * kTile
                                     : make_wide(total, tile);
}

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE || HWY_TARGET == HWY_SVE_256 || \
    HWY_TARGET == HWY_SVE2_128

// Without vectors of a fixed size, plain loops serve.
void weights_loop(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights) {
  auto* out = reinterpret_cast<RandomBits*>(weights);
  for (const std::uint64_t hash : label_hashes) {
    for (std::uint32_t draw = 0; draw < kDrawsInTile; ++draw) {
      *out++ = cluster_weights(seed, hash, tile * kDrawsInTile + draw);
    }
  }
}

void terms_loop(const TermBlock& block, const std::uint8_t* weights, TileTotals tile) {
  for (const TermRun run : block.runs) {
    std::int32_t sums[kTile] = {};
    for (std::uint32_t term = run.first; term < run.first + run.terms; ++term) {
      const std::uint8_t* row = weights + std::size_t{block.clusters[term]} * kWeightRowBytes;
      const std::int32_t digit = run.common_digit != 0 ? run.common_digit : block.digits[term];
      for (std::size_t byte = 0; byte < kWeightRowBytes; ++byte) {
        sums[byte] += digit * (row[byte] & 0xF);
        sums[kWeightRowBytes + byte] += digit * (row[byte] >> 4);
      }
    }
    std::int64_t* wide = wide_sums(run.total, tile);
    for (std::size_t at = 0; at < kTile; ++at) wide[at] += std::int64_t{sums[at]} << run.shift;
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

HWY_INLINE U8 low_nibbles(U8 bytes) { return hn::And(bytes, hn::Set(kU8, 0x0F)); }
HWY_INLINE U8 high_nibbles(U8 bytes) { return hn::ShiftRight<4>(bytes); }

/// What every draw of a tile shares.
struct DrawConstants {
  std::uint32_t low_keys[kWeightRounds];
  std::uint32_t high_keys[kWeightRounds];
  alignas(16) std::uint8_t weights[2][16];  ///< Of each low nibble, and of each high one.
  /// For each byte of a row: the other byte of the Philox block that goes into it, or none.
  alignas(64) std::uint8_t turned[kWeightRowBytes];

  explicit DrawConstants(std::uint64_t seed) {
    for (std::uint32_t round = 0; round < kWeightRounds; ++round) {
      low_keys[round] = static_cast<std::uint32_t>(seed) + round * kPhiloxKeyStep0;
      high_keys[round] = static_cast<std::uint32_t>(seed >> 32) + round * kPhiloxKeyStep1;
    }
    for (std::uint64_t nibble = 0; nibble < 16; ++nibble) {
      weights[0][nibble] = weights_of_nibbles(nibble);
      weights[1][nibble] = weights_of_nibbles(nibble << 4);
    }
    for (std::size_t byte = 0; byte < kWeightRowBytes; ++byte)
      turned[byte] = byte < 16 ? 0x80 : (byte + byte / 16) % 16;
  }
};

/// The Philox blocks of several vectors of clusters, which hides the multiplier's latency. Those of
/// the even clusters go to `blocks[0]`, and the others to `blocks[1]`.
template <std::size_t Vectors, std::size_t Size>
HWY_INLINE void draw_blocks(const DrawConstants& constants, const std::uint64_t* hashes,
                            std::uint32_t tile, std::uint8_t (&blocks)[2][Size]) {
  U32 x0[Vectors], x1[Vectors], x2[Vectors], x3[Vectors];
  CALSWEEP_UNROLL
  for (std::size_t i = 0; i < Vectors; ++i) {
    x0[i] = hn::BitCast(kU32, hn::LoadU(kU64, hashes + i * hn::MaxLanes(kU64)));
    x1[i] = high_half(x0[i]);
    x2[i] = hn::Set(kU32, tile);
    x3[i] = hn::Zero(kU32);
  }
  CALSWEEP_UNROLL
  for (std::size_t round = 0; round < kWeightRounds; ++round) {
    CALSWEEP_UNROLL
    for (std::size_t i = 0; i < Vectors; ++i) {
      const U32 product0 = times(x0[i], kPhiloxMultiplier0);
      const U32 product1 = times(x2[i], kPhiloxMultiplier1);
      x0[i] = hn::Xor3(high_half(product1), x1[i], hn::Set(kU32, constants.low_keys[round]));
      x1[i] = product1;
      x2[i] = hn::Xor3(high_half(product0), x3[i], hn::Set(kU32, constants.high_keys[round]));
      x3[i] = product0;
    }
  }
  CALSWEEP_UNROLL
  for (std::size_t i = 0; i < Vectors; ++i) {
    const auto low = hn::BitCast(kU64, hn::OddEven(hn::Shuffle2301(x1[i]), x0[i]));
    const auto high = hn::BitCast(kU64, hn::OddEven(hn::Shuffle2301(x3[i]), x2[i]));
    hn::Store(hn::BitCast(kU8, hn::InterleaveLower(kU64, low, high)), kU8,
              blocks[0] + i * kVectorBytes);
    hn::Store(hn::BitCast(kU8, hn::InterleaveUpper(kU64, low, high)), kU8,
              blocks[1] + i * kVectorBytes);
  }
}

HWY_INLINE void write_weights(const DrawConstants& constants, const std::uint8_t* block,
                              std::uint8_t* row) {
  const U8 bits = hn::LoadDup128(kU8, block);
  CALSWEEP_UNROLL
  for (std::size_t at = 0; at < kWeightRowBytes; at += kVectorBytes) {
    const U8 bytes =
        hn::Xor(bits, hn::TableLookupBytesOr0(bits, hn::Load(kU8, constants.turned + at)));
    hn::Store(
        hn::Or(
            hn::TableLookupBytes(hn::LoadDup128(kU8, constants.weights[0]), low_nibbles(bytes)),
            hn::TableLookupBytes(hn::LoadDup128(kU8, constants.weights[1]), high_nibbles(bytes))),
        kU8, row + at);
  }
}

void weights_loop(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights) {
  constexpr std::size_t kVectors = HWY_TARGET <= HWY_AVX3 ? 6 : 3;
  constexpr std::size_t kClusters = kVectors * hn::MaxLanes(kU64);
  const DrawConstants constants(seed);
  for (std::size_t first = 0; first < label_hashes.size(); first += kClusters) {
    const std::size_t size = std::min(kClusters, label_hashes.size() - first);
    const std::uint64_t* hashes = &label_hashes[first];
    std::uint64_t padded[kClusters];
    if (size < kClusters) {
      std::fill(std::copy_n(hashes, size, padded), std::end(padded), 0);
      hashes = padded;
    }
    alignas(64) std::uint8_t blocks[2][kVectors * kVectorBytes];
    draw_blocks<kVectors>(constants, hashes, tile, blocks);
    for (std::size_t at = 0; at < size; ++at)
      write_weights(constants, blocks[at % 2] + at / 2 * 16,
                    weights + (first + at) * kWeightRowBytes);
  }
}

HWY_INLINE U16 even_bytes(U16 pairs) { return hn::And(pairs, hn::Set(kU16, 0xFF)); }
HWY_INLINE U8 weights_of(std::uint16_t cluster, const std::uint8_t* weights) {
  return hn::Load(kU8, weights + std::size_t{cluster} * kWeightRowBytes);
}

/// Three weights add up inside a nibble, so the halves of a byte part once for every three terms.
HWY_INLINE void add_common_digit_run(TermRun run, const std::uint16_t* clusters,
                                     const std::uint8_t* weights, const PartialTotal* before,
                                     PartialTotal& partial) {
  static_assert(3 * kMaxWeight < 16 && kByteTerms % 3 == 0);
  constexpr std::size_t kVectors = kTile / kVectorBytes;
  const U16 digit = hn::Set(kU16, run.common_digit);
  for (std::size_t first = 0; first < run.terms; first += kByteTerms, before = &partial) {
    const std::size_t stop = std::min<std::size_t>(first + kByteTerms, run.terms);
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
      const std::size_t at = v * kVectorBytes / 2;
      hn::Store(hn::Add(hn::Load(kU16, before->even + at), hn::Mul(even_bytes(pairs), digit)), kU16,
                partial.even + at);
      hn::Store(hn::Add(hn::Load(kU16, before->odd + at), hn::Mul(hn::ShiftRight<8>(pairs), digit)),
                kU16, partial.odd + at);
    }
  }
}

constexpr std::size_t kSums = 8;  // For each of two interleaved vectors, and each nibble.

/// Takes terms in pairs, which one multiply-add of 16-bit lanes weighs together. A lane holds four
/// weights, and is shifted but not masked. If this is inlined, GCC spills a sum in the loop.
HWY_NOINLINE void multiply_pairs(const std::uint16_t* clusters, const std::int16_t* digits,
                                 std::size_t terms, const std::uint8_t* weights, I32* products) {
  static_assert(kMaxWeight < 8, "A lane must not look negative.");
  I32 sums[kSums], spare[kSums];
  CALSWEEP_UNROLL
  for (std::size_t i = 0; i < kSums; ++i) sums[i] = spare[i] = hn::Zero(kI32);
  for (std::size_t term = 0; term < terms; term += 2) {
    for (const std::size_t later : {term + kTermsAhead, term + kTermsAhead + 1}) {
      __builtin_prefetch(weights + std::size_t{clusters[later]} * kWeightRowBytes);
    }
    std::int32_t digit_pair = 0;
    std::memcpy(&digit_pair, digits + term, sizeof digit_pair);
    const auto both_digits = hn::BitCast(kI16, hn::Set(kI32, digit_pair));
    const U16 first = hn::BitCast(kU16, weights_of(clusters[term], weights));
    const U16 second = hn::BitCast(kU16, weights_of(clusters[term + 1], weights));
    CALSWEEP_UNROLL
    for (std::size_t half = 0; half < 2; ++half) {
      U16 lanes = half == 0 ? hn::InterleaveLower(kU16, first, second)
                            : hn::InterleaveUpper(kU16, first, second);
      CALSWEEP_UNROLL
      for (std::size_t i = 4 * half; i < 4 * half + 4; ++i, lanes = hn::ShiftRight<4>(lanes)) {
        sums[i] = hn::ReorderWidenMulAccumulate(kI32, hn::BitCast(kI16, lanes), both_digits,
                                                sums[i], spare[i]);
      }
    }
  }
  CALSWEEP_UNROLL
  for (std::size_t i = 0; i < kSums; ++i)
    products[i] = hn::RearrangeToOddPlusEven(sums[i], spare[i]);
}

HWY_INLINE void add_own_digits_run(TermRun run, const std::uint16_t* clusters,
                                   const std::int16_t* digits, const std::uint8_t* weights,
                                   std::int64_t* totals) {
  // The sums of a row's bytes 16 b + 4 q to 16 b + 4 q + 3 start at found[nibble][q][4 b], since
  // interleaving works on 16 bytes at a time.
  alignas(64) std::int32_t found[2][4][kWeightRowBytes / 4];
  for (std::size_t at = 0; at < kTile; at += 8) __builtin_prefetch(totals + at, 1);
  for (std::size_t offset = 0; offset < kWeightRowBytes; offset += kVectorBytes) {
    I32 sums[kSums];
    multiply_pairs(clusters, digits, run.terms, weights + offset, sums);
    // Takes off what the higher weights in a lane have added.
    const auto alone = [&](std::size_t i) HWY_ATTR {
      return i % 4 == 3 ? sums[i] : hn::Sub(sums[i], hn::ShiftLeft<4>(sums[i + 1]));
    };
    CALSWEEP_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      const std::size_t half = i / 2, nibble = i % 2;
      const I32 even = alone(4 * half + nibble), odd = alone(4 * half + nibble + 2);
      hn::Store(hn::InterleaveLower(kI32, even, odd), kI32, found[nibble][2 * half] + offset / 4);
      hn::Store(hn::InterleaveUpper(kI32, even, odd), kI32,
                found[nibble][2 * half + 1] + offset / 4);
    }
  }
  // A byte's high nibble is in the tile's second half.
  constexpr hn::CappedTag<std::int64_t, 4> kWide;
  constexpr hn::Rebind<std::int32_t, decltype(kWide)> kNarrow;
  CALSWEEP_UNROLL
  for (std::size_t nibble = 0; nibble < 2; ++nibble, totals += kWeightRowBytes) {
    CALSWEEP_UNROLL
    for (std::size_t byte = 0; byte < kWeightRowBytes; byte += hn::MaxLanes(kWide)) {
      const std::int32_t* own = found[nibble][byte / 4 % 4] + byte / 16 * 4 + byte % 4;
      const auto more = hn::ShiftLeftSame(hn::PromoteTo(kWide, hn::Load(kNarrow, own)), run.shift);
      hn::Store(hn::Add(hn::Load(kWide, totals + byte), more), kWide, totals + byte);
    }
  }
}

void terms_loop(const TermBlock& block, const std::uint8_t* weights, TileTotals tile) {
  for (const TermRun run : block.runs) {
    const std::uint16_t* clusters = block.clusters.data() + run.first;
    if (run.common_digit == 0) {
      add_own_digits_run(run, clusters, block.digits.data() + run.first, weights,
                         wide_sums(run.total, tile));
      continue;
    }
    const int terms = run.terms * run.common_digit;
    if (tile.states[run.total].partial_terms + terms > 0xFFFF / kMaxWeight) {
      make_wide(run.total, tile);
    }
    static constexpr PartialTotal kZeros = {};
    PartialTotal& partial = tile.partials[run.total];
    std::uint16_t& partial_terms = tile.states[run.total].partial_terms;
    add_common_digit_run(run, clusters, weights, partial_terms == 0 ? &kZeros : &partial, partial);
    partial_terms += terms;
  }
}

#endif

}  // namespace calsweep::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::kernels::simd {

HWY_EXPORT(weights_loop);
HWY_EXPORT(terms_loop);
HWY_EXPORT(widen_loop);

void draw_weights(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights) {
  HWY_DYNAMIC_DISPATCH(weights_loop)(seed, label_hashes, tile, weights);
}

void add_terms(const TermBlock& block, const std::uint8_t* weights, TileTotals tile) {
  HWY_DYNAMIC_DISPATCH(terms_loop)(block, weights, tile);
}

void widen(TileTotals tile, std::uint32_t totals) {
  HWY_DYNAMIC_DISPATCH(widen_loop)(tile, totals);
}

}  // namespace calsweep::kernels::simd
#endif
