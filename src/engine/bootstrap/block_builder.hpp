// Turns what each cluster adds to each total into blocks of terms.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/bootstrap/block_store.hpp"
#include "kernels/shared/term_block.hpp"

namespace calsweep::engine {

/// For one thread.
class BlockBuilder {
 public:
  BlockBuilder(std::uint32_t totals, kernels::BlockShape shape, BlockStore& store);

  void start_cluster(std::uint64_t label_hash);

  void add(std::uint32_t total, std::int64_t value) {
    sample_totals_[total] += value;
    // Adding a weight's byte twice is cheaper than a multiplication.
    if (value == 1 || value == 2) {
      for (; value > 0; --value) terms_.push_back({total * kKinds + kUnitKind, cluster_, 1});
      return;
    }
    for (std::uint32_t place = 0; value != 0; ++place) {
      const auto digit = static_cast<std::int16_t>(value);
      if (digit != 0) terms_.push_back({total * kKinds + place, cluster_, digit});
      value = (value - digit) >> kernels::kDigitBits;
    }
  }

  /// Stores the last block, and returns the totals with every weight 1.
  std::vector<std::int64_t> finish();

 private:
  /// A term's kind is its digit's place, or that it has no digit.
  static constexpr std::uint32_t kUnitKind = 64 / kernels::kDigitBits;
  static constexpr std::uint32_t kKinds = kUnitKind + 1;

  struct Term {
    std::uint32_t slot;
    std::uint16_t cluster;
    std::int16_t digit;
  };

  void close_block();

  kernels::BlockShape shape_;
  BlockStore& store_;
  std::size_t wanted_terms_;
  std::uint16_t cluster_ = 0;
  std::vector<std::uint64_t> label_hashes_;
  std::vector<Term> terms_;
  std::vector<std::int64_t> sample_totals_;
};

}  // namespace calsweep::engine
