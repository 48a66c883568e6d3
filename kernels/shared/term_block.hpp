// The cluster bootstrap as a sparse product. A total's value in a replicate is the sum, over its
// terms, of a cluster's weight times a digit. All of it is integer arithmetic.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/shared/random.hpp"

namespace calsweep::kernels {

inline constexpr int kDigitBits = 16;
inline constexpr std::uint32_t kMaxBlockClusters = 1U << 16;
/// Short enough that 16 bits hold a sum of weights, and 32 bits a sum of weights times digits.
inline constexpr std::uint32_t kMaxRunTerms = 4096;
/// This many weights can be added in a byte.
inline constexpr std::uint32_t kByteTerms = 255 / kMaxWeight;

/// Consecutive terms of one total.
struct TermRun {
  std::uint32_t total;
  std::uint32_t first;  ///< Into `clusters`, and for scaled runs into `digits`.
  std::uint16_t terms;  ///< Even, for scaled runs.
  std::uint8_t shift;   ///< The run counts 2^shift times.
  bool scaled;          ///< If not, every digit is 1.
};

/// The terms of a few clusters, whose weights fit in a cache together. Scaled runs come first.
struct TermBlock {
  std::vector<std::uint64_t> label_hashes;
  std::vector<TermRun> runs;
  std::vector<std::uint16_t> clusters;
  std::vector<std::int16_t> digits;
};

/// The sizes that suit a device.
struct BlockShape {
  std::uint32_t clusters;   ///< A block has at least this many, unless it is the last.
  std::uint32_t run_terms;  ///< Even, and at most `kMaxRunTerms`.
};

/// A run's sums in the replicates of one word, in the order of `lane_of`. A cluster's word is
/// `weights[cluster * stride]`.
CALSWEEP_HOST_DEVICE void sum_run(TermRun run, const std::uint16_t* clusters,
                                  const std::int16_t* digits, const std::uint64_t* weights,
                                  std::uint32_t stride, std::int32_t (&sums)[kWordWeights]) {
  constexpr std::uint64_t kLowNibbles = 0x0F0F'0F0F'0F0F'0F0F;
  const auto add_bytes = [&](std::uint64_t low, std::uint64_t high, std::int32_t digit) {
    CALSWEEP_UNROLL
    for (int byte = 0; byte < 8; ++byte) {
      sums[byte] += digit * static_cast<std::int32_t>(low >> (8 * byte) & 0xFF);
      sums[8 + byte] += digit * static_cast<std::int32_t>(high >> (8 * byte) & 0xFF);
    }
  };
  const std::uint32_t end = run.first + run.terms;
  if (run.scaled) {
    for (std::uint32_t term = run.first; term < end; ++term) {
      const std::uint64_t word = weights[clusters[term] * stride];
      add_bytes(word & kLowNibbles, word >> 4 & kLowNibbles, digits[term]);
    }
    return;
  }
  for (std::uint32_t first = run.first; first < end; first += kByteTerms) {
    const std::uint32_t stop = first + kByteTerms < end ? first + kByteTerms : end;
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    for (std::uint32_t term = first; term < stop; ++term) {
      const std::uint64_t word = weights[clusters[term] * stride];
      low += word & kLowNibbles;
      high += word >> 4 & kLowNibbles;
    }
    add_bytes(low, high, 1);
  }
}

}  // namespace calsweep::kernels
