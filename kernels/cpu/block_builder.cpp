#include "kernels/cpu/block_builder.hpp"

#include <algorithm>
#include <utility>

#include "core/contract.hpp"

namespace calsweep::kernels {
namespace {

/// The weights of so many clusters fill a quarter of a usual L2 cache.
constexpr std::size_t kBlockClusters = 4096;
/// Ending a run costs as much as a few dozen terms, so blocks grow until runs are this long.
constexpr std::size_t kTermsInRun = 48;
constexpr std::size_t kMostTerms = std::size_t{1} << 20;

}  // namespace

void BlockBuilder::start(std::uint32_t totals, BlockStore& store) {
  expect(totals < (1U << 30), "a total and a kind of term fit in 32 bits");
  totals_ = totals;
  store_ = &store;
}

inline void BlockBuilder::start_cluster(std::uint64_t label_hash) {
  const std::size_t clusters = label_hashes_.size();
  if ((clusters >= kBlockClusters && terms_.size() >= kTermsInRun * totals_) ||
      clusters == kMaxBlockClusters || terms_.size() >= kMostTerms) {
    close_block();
  }
  label_hashes_.push_back(label_hash);
}

inline void BlockBuilder::add_terms(std::uint32_t total, std::int64_t rows, std::uint16_t cluster) {
  // Adding a weight's byte a few times is cheaper than a multiplication.
  if (rows <= 4) {
    for (; rows > 0; --rows) terms_.push_back({total * kKinds + kUnitKind, cluster, 1});
    return;
  }
  for (std::uint32_t kind = 1; rows != 0; ++kind) {
    const auto digit = static_cast<std::int16_t>(rows);
    if (digit != 0) terms_.push_back({total * kKinds + kind, cluster, digit});
    rows = (rows - digit) >> kDigitBits;
  }
}

void BlockBuilder::add(const Entries& entries) {
  for (std::uint32_t at = 0; at < entries.size;) {
    const std::uint32_t cluster = entries.cluster(at);
    start_cluster(entries.hashes[cluster]);
    const auto in_block = static_cast<std::uint16_t>(label_hashes_.size() - 1);
    for (; at < entries.size && entries.cluster(at) == cluster; ++at) {
      add_terms(entries.total(at), static_cast<std::int64_t>(entries.coarse(at)), in_block);
    }
  }
}

void BlockBuilder::close_block() {
  if (label_hashes_.empty()) return;
  TermBlock block;
  block.label_hashes = label_hashes_;
  // A counting sort: each slot's size becomes the place of its next term.
  places_.assign(std::size_t{totals_} * kKinds, 0);
  for (const Term term : terms_) ++places_[term.slot];
  std::uint32_t end = 0;
  for (const bool scaled : {true, false}) {
    for (std::uint32_t slot = 0; slot < places_.size(); ++slot) {
      const std::uint32_t kind = slot % kKinds;
      if ((kind != kUnitKind) != scaled) continue;
      const std::uint32_t size = scaled ? (places_[slot] + 1) / 2 * 2 : places_[slot];
      const auto shift = static_cast<std::uint8_t>(scaled ? (kind - 1) * kDigitBits : 0);
      for (std::uint32_t done = 0; done < size; done += kMaxRunTerms) {
        const auto terms = static_cast<std::uint16_t>(std::min(kMaxRunTerms, size - done));
        block.runs.push_back({slot / kKinds, end + done, terms, shift, scaled});
      }
      places_[slot] = std::exchange(end, end + size);
    }
    if (scaled) block.digits.resize(end);
  }
  block.clusters.resize(end);
  std::int16_t unused_digit = 0;
  for (const Term term : terms_) {
    const std::uint32_t place = places_[term.slot]++;
    block.clusters[place] = term.cluster;
    *(place < block.digits.size() ? &block.digits[place] : &unused_digit) = term.digit;
  }
  terms_.clear();
  label_hashes_.clear();
  store_->add(std::move(block));
}

}  // namespace calsweep::kernels
