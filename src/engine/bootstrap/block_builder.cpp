#include "engine/bootstrap/block_builder.hpp"

#include <algorithm>

namespace calsweep::engine {
namespace {

/// Ending a run costs as much as a few dozen terms, so blocks grow until runs are this long.
constexpr std::size_t kTermsInRun = 48;
constexpr std::size_t kMostTerms = std::size_t{1} << 20;

}  // namespace

BlockBuilder::BlockBuilder(std::uint32_t totals, kernels::BlockShape shape, BlockStore& store)
    : shape_(shape), store_(store), wanted_terms_(kTermsInRun * totals), sample_totals_(totals) {}

void BlockBuilder::start_cluster(std::uint64_t label_hash) {
  const std::size_t clusters = label_hashes_.size();
  if ((clusters >= shape_.clusters && terms_.size() >= wanted_terms_) ||
      clusters == std::min(16 * shape_.clusters, kernels::kMaxBlockClusters) ||
      terms_.size() >= kMostTerms) {
    close_block();
  }
  cluster_ = static_cast<std::uint16_t>(label_hashes_.size());
  label_hashes_.push_back(label_hash);
}

std::vector<std::int64_t> BlockBuilder::finish() {
  close_block();
  return std::move(sample_totals_);
}

void BlockBuilder::close_block() {
  if (label_hashes_.empty()) return;
  kernels::TermBlock block;
  block.label_hashes = std::exchange(label_hashes_, {});
  // A counting sort: each slot's size becomes the place of its next term.
  std::vector<std::uint32_t> places(sample_totals_.size() * kKinds);
  for (const Term term : terms_) ++places[term.slot];
  std::uint32_t end = 0;
  for (const bool scaled : {true, false}) {
    for (std::uint32_t slot = 0; slot < places.size(); ++slot) {
      const std::uint32_t kind = slot % kKinds;
      if ((kind != kUnitKind) != scaled) continue;
      const std::uint32_t size = scaled ? (places[slot] + 1) / 2 * 2 : places[slot];
      const auto shift = static_cast<std::uint8_t>(scaled ? kind * kernels::kDigitBits : 0);
      for (std::uint32_t done = 0; done < size; done += shape_.run_terms) {
        const auto terms = static_cast<std::uint16_t>(std::min(shape_.run_terms, size - done));
        block.runs.push_back({slot / kKinds, end + done, terms, shift, scaled});
      }
      places[slot] = std::exchange(end, end + size);
    }
    if (scaled) block.digits.resize(end);
  }
  block.clusters.resize(end);
  std::int16_t unused_digit = 0;
  for (const Term term : terms_) {
    const std::uint32_t place = places[term.slot]++;
    block.clusters[place] = term.cluster;
    *(place < block.digits.size() ? &block.digits[place] : &unused_digit) = term.digit;
  }
  terms_.clear();
  store_.add(std::move(block));
}

}  // namespace calsweep::engine
