// The cluster bootstrap as a sparse product. A total's value in a replicate is the sum, over its
// terms, of a cluster's weight times a digit. All of it is integer arithmetic.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/shared/random.hpp"

namespace calsweep::kernels {

inline constexpr int kDigitBits = 16;
inline constexpr std::uint32_t kMaxBlockClusters = 1U << 16;
/// The largest digit that the terms of a run can have in common.
inline constexpr std::uint32_t kMaxCommonDigit = 8;
/// Short enough that a run's sum fits in 16 bits if its terms have a common digit, and in 32 bits
/// if each has its own.
inline constexpr std::uint32_t kMaxRunTerms = 32 * kByteTerms;
static_assert(kMaxRunTerms * kMaxWeight * kMaxCommonDigit <= 0xFFFF);
static_assert(std::uint64_t{kMaxRunTerms} * kMaxWeight << (kDigitBits - 1) < 1U << 31);

/// A loop fetches a term's weights this many terms early.
inline constexpr std::uint32_t kTermsAhead = 12;

/// Consecutive terms of one total. With a common digit, their weights are added up and multiplied
/// once, which is several times as fast as a multiplication for each term.
struct TermRun {
  std::uint32_t total;
  std::uint32_t first;        ///< Into `clusters`, and into `digits` if its terms have their own.
  std::uint16_t terms;        ///< Even, if they have their own digits.
  std::uint8_t shift;         ///< Their own digits count 2^shift times.
  std::uint8_t common_digit;  ///< 0 if they have their own.
};

/// The terms of a few clusters, whose weights fit in a cache together. Those with digits of their
/// own come first.
struct TermBlock {
  std::vector<std::uint64_t> label_hashes;
  std::vector<TermRun> runs;
  std::vector<std::uint16_t> clusters;  ///< Ends with kTermsAhead zeros, which are of no term.
  std::vector<std::int16_t> digits;
};

}  // namespace calsweep::kernels
