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
  void start(const TotalSums& sums, BlockStore& store);
  void add(const Entries& entries);
  /// Stores the terms so far.
  void close_block();

 private:
  /// The terms of one kind and one total make a run. The first kinds are the places of a term's own
  /// digit, of which 36 bits take three. Then comes a kind for each common digit.
  static constexpr std::uint32_t kPlaces = 3;
  static constexpr std::uint32_t kKinds = kPlaces + kMaxCommonDigit;

  struct Term {
    std::uint32_t run;  ///< Its kind times the number of totals, plus its total.
    std::uint16_t cluster;
    std::int16_t digit;
  };

  void start_cluster(std::uint64_t label_hash);
  void add_entry(std::uint32_t total, std::uint64_t mass, std::uint16_t cluster);
  bool may_repeat(std::uint32_t total, std::uint64_t extra_terms);
  void list_runs(TermBlock& block);

  std::uint32_t totals_ = 0;
  const TotalSums* sums_ = nullptr;
  BlockStore* store_ = nullptr;
  std::vector<std::uint64_t> label_hashes_;
  std::vector<Term> terms_;
  std::vector<std::uint32_t> places_;  ///< For each run: its size, and later its next term's place.
  std::vector<std::uint8_t> repeated_;  ///< For each total: the extra terms in this block.
};

}  // namespace calsweep::kernels
