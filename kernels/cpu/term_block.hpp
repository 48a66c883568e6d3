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
static_assert(std::uint64_t{kMaxRunTerms} * kMaxWeight << (kDigitBits - 1) < 1U << 31);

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

}  // namespace calsweep::kernels
