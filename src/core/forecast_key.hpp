// A forecast as one 32-bit sort key: its probability in ticks of 1e-9, then its outcome.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define CALSWEEP_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define CALSWEEP_HOST_DEVICE [[gnu::always_inline]] inline
#endif

#if defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(__CUDACC__))
#define CALSWEEP_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define CALSWEEP_UNROLL
#else
#define CALSWEEP_UNROLL _Pragma("GCC unroll 16")
#endif

// Marks a loop over independent lanes.
#ifdef __CUDACC__
#define CALSWEEP_LANES CALSWEEP_UNROLL
#else
#define CALSWEEP_LANES _Pragma("omp simd")
#endif

namespace calsweep::inline core {

using Int128 = __int128;
using UInt128 = unsigned __int128;

using Tick = std::uint32_t;
inline constexpr Tick kTicksInOne = 1'000'000'000;

enum class Outcome : std::uint32_t { no = 0, yes = 1, unresolved = 2 };

using ForecastKey = std::uint32_t;
inline constexpr int kOutcomeBits = 2;

/// Rows that hold no forecast. Both sort above every forecast.
inline constexpr ForecastKey kMissingKey = 0xFFFF'FFFE;
inline constexpr ForecastKey kInvalidKey = 0xFFFF'FFFF;

CALSWEEP_HOST_DEVICE constexpr ForecastKey forecast_key(Tick tick, Outcome outcome) {
  return tick << kOutcomeBits | static_cast<std::uint32_t>(outcome);
}
CALSWEEP_HOST_DEVICE constexpr Tick tick_of(ForecastKey key) { return key >> kOutcomeBits; }
CALSWEEP_HOST_DEVICE constexpr Outcome outcome_of(ForecastKey key) {
  return static_cast<Outcome>(key & 3U);
}
CALSWEEP_HOST_DEVICE constexpr bool is_forecast(ForecastKey key) { return key < kMissingKey; }
CALSWEEP_HOST_DEVICE constexpr bool is_resolved(ForecastKey key) { return (key & 2U) == 0; }

}  // namespace calsweep::inline core
