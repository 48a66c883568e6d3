// Turns entries into blocks of terms.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/cpu/block_store.hpp"
#include "kernels/shared/entries.hpp"

namespace calsweep::kernels {

/// For one thread.
class alignas(64) BlockBuilder {
 public:
  void start(std::uint32_t totals, BlockStore& store);
  void add(const Entries& entries);
  /// Stores the terms so far.
  void close_block();

 private:
  /// A term's kind is that it has no digit, or its digit's place. 36 bits take three signed digits.
  static constexpr std::uint32_t kUnitKind = 0;
  static constexpr std::uint32_t kKinds = 4;

  struct Term {
    std::uint32_t slot;  ///< Its total, and then its kind.
    std::uint16_t cluster;
    std::int16_t digit;
  };

  void start_cluster(std::uint64_t label_hash);
  void add_terms(std::uint32_t total, std::int64_t rows, std::uint16_t cluster);

  std::uint32_t totals_ = 0;
  BlockStore* store_ = nullptr;
  std::vector<std::uint64_t> label_hashes_;
  std::vector<Term> terms_;
  std::vector<std::uint32_t> places_;
};

}  // namespace calsweep::kernels
