// Integers that the threads of a kernel change together. On a GPU that takes atomic operations. On
// the CPU each thread has counters of its own, which are added up afterwards.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/forecast_key.hpp"

namespace calsweep::kernels {

/// Returns the old value.
CALSWEEP_HOST_DEVICE std::uint64_t fetch_add(std::uint64_t& counter, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(&counter), value);
#else
  return (counter += value) - value;
#endif
}

CALSWEEP_HOST_DEVICE void add(std::uint64_t& counter, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  if (value == 0) return;
#endif
  fetch_add(counter, value);
}

/// Puts `value` in a slot that holds 0. Returns what the slot held.
CALSWEEP_HOST_DEVICE std::uint64_t claim(std::uint64_t& slot, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(reinterpret_cast<unsigned long long*>(&slot), 0, value);
#else
  const std::uint64_t held = slot;
  if (held == 0) slot = value;
  return held;
#endif
}

/// Returns what the slot held.
CALSWEEP_HOST_DEVICE std::uint64_t exchange(std::uint64_t& slot, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicExch(reinterpret_cast<unsigned long long*>(&slot), value);
#else
  const std::uint64_t held = slot;
  slot = value;
  return held;
#endif
}

CALSWEEP_HOST_DEVICE void raise_to(std::uint64_t& greatest, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<unsigned long long*>(&greatest), value);
#else
  greatest = value > greatest ? value : greatest;
#endif
}

/// A sum of up to 2^32 values of 128 bits. Each quarter has a counter, so nothing is carried, and
/// threads and ranks add it up as they do any other counters.
struct WideCounter {
  std::uint64_t quarters[4];

  [[nodiscard]] CALSWEEP_HOST_DEVICE Int128 value() const {
    UInt128 sum = 0;
    for (int at = 0; at < 4; ++at) sum += UInt128{quarters[at]} << (32 * at);
    return static_cast<Int128>(sum);
  }
};

CALSWEEP_HOST_DEVICE void add(WideCounter& counter, Int128 value) {
  CALSWEEP_UNROLL
  for (int at = 0; at < 4; ++at) {
    add(counter.quarters[at], static_cast<std::uint32_t>(value >> (32 * at)));
  }
}

/// The unit of sums of at most 64 for each of 2^32 rows.
inline constexpr double kCoarseOne = 0x1p24;

CALSWEEP_HOST_DEVICE std::uint64_t nearest_counter(double value) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value + copysign(0.5, value)));
}

/// A sum of scores, each kept to 2^-54.
struct ScoreCounter {
  static constexpr double kFineInCoarse = 0x1p30;
  std::uint64_t coarse, fine;

  [[nodiscard]] double value() const {
    return (static_cast<double>(static_cast<std::int64_t>(coarse)) +
            static_cast<double>(static_cast<std::int64_t>(fine)) / kFineInCoarse) /
           kCoarseOne;
  }
};

CALSWEEP_HOST_DEVICE void add(ScoreCounter& counter, double value) {
  const auto coarse = static_cast<std::int64_t>(value * kCoarseOne);
  const double rest = value * kCoarseOne - static_cast<double>(coarse);
  add(counter.coarse, static_cast<std::uint64_t>(coarse));
  add(counter.fine, static_cast<std::int64_t>(rest * ScoreCounter::kFineInCoarse));
}

/// The number of counters in `count` of a type that holds nothing else.
template <class Counters>
CALSWEEP_HOST_DEVICE constexpr std::uint64_t counters_in(std::uint64_t count) {
  return count * (sizeof(Counters) / sizeof(std::uint64_t));
}

}  // namespace calsweep::kernels
