// The cluster bootstrap's two loops in explicit SIMD.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd_clusters.cpp"
#include <hwy/foreach_target.h>
// Highway needs this order.
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace calsweep::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE || HWY_TARGET == HWY_SVE_256 || \
    HWY_TARGET == HWY_SVE2_128

// Without vectors of a fixed size, the GPU's bodies serve.
void weights_loop(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights) {
  auto* out = reinterpret_cast<std::uint64_t*>(weights);
  for (const std::uint64_t hash : label_hashes) {
    for (std::uint32_t group = 0; group < kTile / 8; ++group) {
      *out++ = cluster_weights(seed, hash, tile * (kTile / 8) + group);
    }
  }
}

void terms_loop(const TermBlock& block, const std::uint8_t* weights, std::int64_t* totals) {
  for (const TermRun run : block.runs) {
    for (std::uint32_t group = 0; group < kTile / 8; ++group) {
      std::int32_t sums[8] = {};
      sum_run(run, block.clusters.data(), block.digits.data(),
              reinterpret_cast<const std::uint64_t*>(weights) + group, kTile / 8, sums);
      for (std::uint32_t byte = 0; byte < 8; ++byte) {
        totals[std::size_t{run.total} * kTile + packed_place(8 * group + byte)] +=
            std::int64_t{sums[byte]} << run.shift;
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
constexpr hn::Repartition<std::int64_t, Bytes> kI64;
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

/// The weights of the four 16-bit fields of two words.
HWY_INLINE U16 invert_fields(U32 low, U32 high) {
  const U32 joined = hn::OddEven(hn::Shuffle2301(high), low);
  // Signed comparisons are the ones that every instruction set has.
  const auto fields = hn::BitCast(kI16, hn::Xor(joined, hn::Set(kU32, 0x8000'8000)));
  auto weights = hn::Zero(kI16);
  CALSWEEP_UNROLL
  for (int k = 0; k < kMaxWeight; ++k) {
    const auto below = static_cast<std::int16_t>(weight_threshold(k) - 0x8001);
    const auto reached = hn::Gt(fields, hn::Set(kI16, below));
#if HWY_TARGET <= HWY_AVX3
    weights = hn::IfThenElse(reached, hn::Add(weights, hn::Set(kI16, 1)), weights);
#else
    weights = hn::Sub(weights, hn::VecFromMask(kI16, reached));
#endif
  }
  return hn::BitCast(kU16, weights);
}

void weights_loop(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights) {
  // Two vectors at a time hide the multiplier's latency.
  constexpr std::size_t kStrands = 2;
  for (std::size_t offset = 0; offset < kTile; offset += kStrands * kVectorBytes) {
    U32 groups[kStrands];
    for (std::size_t i = 0; i < kStrands; ++i) {
      const std::uint64_t first = (std::uint64_t{tile} * kTile + offset + i * kVectorBytes) / 8;
      groups[i] = hn::BitCast(kU32, hn::Iota(kU64, first));
    }
    std::uint8_t* out = weights + offset;
    for (const std::uint64_t hash : label_hashes) {
      U32 x0[kStrands], x1[kStrands], x2[kStrands], x3[kStrands];
      for (std::size_t i = 0; i < kStrands; ++i) {
        x0[i] = hn::Set(kU32, static_cast<std::uint32_t>(hash));
        x1[i] = hn::Set(kU32, static_cast<std::uint32_t>(hash >> 32));
        x2[i] = groups[i];
        x3[i] = hn::Zero(kU32);
      }
      CALSWEEP_UNROLL
      for (std::uint32_t round = 0; round < kPhiloxRounds; ++round) {
        const U32 key0 = hn::Set(kU32, static_cast<std::uint32_t>(seed) + round * kPhiloxKeyStep0);
        const U32 key1 =
            hn::Set(kU32, static_cast<std::uint32_t>(seed >> 32) + round * kPhiloxKeyStep1);
        CALSWEEP_UNROLL
        for (std::size_t i = 0; i < kStrands; ++i) {
          const U32 product0 = times(x0[i], kPhiloxMultiplier0);
          const U32 product1 = times(x2[i], kPhiloxMultiplier1);
          x0[i] = hn::Xor3(high_half(product1), x1[i], key0);
          x1[i] = product1;
          x2[i] = hn::Xor3(high_half(product0), x3[i], key1);
          x3[i] = product0;
        }
      }
      CALSWEEP_UNROLL
      for (std::size_t i = 0; i < kStrands; ++i) {
        const U16 pairs =
            hn::Or(invert_fields(x0[i], x1[i]), hn::ShiftLeft<8>(invert_fields(x2[i], x3[i])));
        hn::Store(hn::BitCast(kU8, pairs), kU8, out + i * kVectorBytes);
      }
      out += kTile;
    }
  }
}

HWY_INLINE void add_to_totals(I32 sums, int shift, std::int64_t* totals) {
  constexpr hn::Half<decltype(kI32)> kHalf;
  const auto low = hn::ShiftLeftSame(hn::PromoteTo(kI64, hn::LowerHalf(kHalf, sums)), shift);
  const auto high = hn::ShiftLeftSame(hn::PromoteTo(kI64, hn::UpperHalf(kHalf, sums)), shift);
  std::int64_t* upper = totals + kVectorBytes / 8;
  hn::Store(hn::Add(hn::Load(kI64, totals), low), kI64, totals);
  hn::Store(hn::Add(hn::Load(kI64, upper), high), kI64, upper);
}

HWY_INLINE U16 even_bytes(U16 pairs) { return hn::And(pairs, hn::Set(kU16, 0xFF)); }

HWY_INLINE void add_unit_run(TermRun run, const std::uint16_t* clusters,
                             const std::uint8_t* weights, std::int64_t* totals) {
  constexpr std::size_t kVectors = kTile / kVectorBytes;
  constexpr std::size_t kStep = kByteTerms / 2 * 2;
  U16 even[kVectors], odd[kVectors];
  for (std::size_t v = 0; v < kVectors; ++v) even[v] = odd[v] = hn::Zero(kU16);
  for (std::size_t first = 0; first < run.terms; first += kStep) {
    const std::size_t stop = std::min<std::size_t>(first + kStep, run.terms);
    U8 bytes[kVectors];
    for (U8& sum : bytes) sum = hn::Zero(kU8);
    for (std::size_t term = first; term < stop; ++term) {
      const std::uint8_t* row = weights + std::size_t{clusters[term]} * kTile;
      CALSWEEP_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        bytes[v] = hn::Add(bytes[v], hn::Load(kU8, row + v * kVectorBytes));
      }
    }
    CALSWEEP_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      even[v] = hn::Add(even[v], even_bytes(hn::BitCast(kU16, bytes[v])));
      odd[v] = hn::Add(odd[v], hn::ShiftRight<8>(hn::BitCast(kU16, bytes[v])));
    }
  }
  CALSWEEP_UNROLL
  for (std::size_t v = 0; v < kVectors; ++v) {
    CALSWEEP_UNROLL
    for (std::uint32_t byte = 0; byte < 4; ++byte) {
      const U32 pairs = hn::BitCast(kU32, byte % 2 == 0 ? even[v] : odd[v]);
      const U32 sums = byte < 2 ? hn::And(pairs, hn::Set(kU32, 0xFFFF)) : hn::ShiftRight<16>(pairs);
      add_to_totals(hn::BitCast(kI32, sums), 0, totals + packed_place(v * kVectorBytes + byte));
    }
  }
}

/// Takes terms in pairs, which one multiply-add of 16-bit lanes weighs together.
HWY_INLINE void add_scaled_run(TermRun run, const std::uint16_t* clusters,
                               const std::int16_t* digits, const std::uint8_t* weights,
                               std::int64_t* totals) {
  constexpr std::size_t kVectors = 2;
  for (std::size_t offset = 0; offset < kTile; offset += kVectors * kVectorBytes) {
    I32 sums[4 * kVectors], spare[4 * kVectors];
    for (std::size_t i = 0; i < 4 * kVectors; ++i) sums[i] = spare[i] = hn::Zero(kI32);
    for (std::size_t term = 0; term < run.terms; term += 2) {
      std::int32_t digit_pair = 0;
      std::memcpy(&digit_pair, digits + term, sizeof digit_pair);
      const auto both_digits = hn::BitCast(kI16, hn::Set(kI32, digit_pair));
      const std::uint8_t* first = weights + std::size_t{clusters[term]} * kTile + offset;
      const std::uint8_t* second = weights + std::size_t{clusters[term + 1]} * kTile + offset;
      CALSWEEP_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        const U32 a = hn::BitCast(kU32, hn::Load(kU8, first + v * kVectorBytes));
        const U32 b = hn::BitCast(kU32, hn::Load(kU8, second + v * kVectorBytes));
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
      add_to_totals(hn::RearrangeToOddPlusEven(sums[i], spare[i]), run.shift,
                    totals + packed_place(offset + i / 4 * kVectorBytes + i % 4));
    }
  }
}

void terms_loop(const TermBlock& block, const std::uint8_t* weights, std::int64_t* totals) {
  for (const TermRun run : block.runs) {
    const std::uint16_t* clusters = block.clusters.data() + run.first;
    std::int64_t* total = totals + std::size_t{run.total} * kTile;
    if (run.scaled) {
      add_scaled_run(run, clusters, block.digits.data() + run.first, weights, total);
    } else {
      add_unit_run(run, clusters, weights, total);
    }
  }
}

#endif

}  // namespace calsweep::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace calsweep::simd {

HWY_EXPORT(weights_loop);
HWY_EXPORT(terms_loop);

void draw_weights(std::uint64_t seed, std::span<const std::uint64_t> label_hashes,
                  std::uint32_t tile, std::uint8_t* weights) {
  HWY_DYNAMIC_DISPATCH(weights_loop)(seed, label_hashes, tile, weights);
}

void add_terms(const TermBlock& block, const std::uint8_t* weights, std::int64_t* totals) {
  HWY_DYNAMIC_DISPATCH(terms_loop)(block, weights, totals);
}

}  // namespace calsweep::simd
#endif
