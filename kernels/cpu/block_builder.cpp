#include "kernels/cpu/block_builder.hpp"

#include <algorithm>
#include <utility>

#include "core/contract.hpp"

namespace calsweep::kernels {
namespace {

/// The weights of so many clusters fill a quarter of a small L2 cache.
constexpr std::size_t kBlockClusters = 2048;
/// Ending a run costs as much as a few dozen terms, so blocks grow until runs are this long.
constexpr std::size_t kTermsInRun = 48;
constexpr std::size_t kMostTerms = std::size_t{1} << 20;
constexpr std::uint64_t kMaxDigit = (1U << (kDigitBits - 1)) - 1;

}  // namespace

void BlockBuilder::start(const TotalSums& sums, BlockStore& store) {
  totals_ = sums.totals();
  expect(totals_ < UINT32_MAX / kKinds, "a total and a kind of term fit in 32 bits");
  sums_ = &sums;
  store_ = &store;
}

inline void BlockBuilder::start_cluster(std::uint64_t label_hash) {
  const std::size_t clusters = label_hashes_.size();
  if ((clusters >= kBlockClusters && terms_.size() >= kTermsInRun * totals_) ||
      clusters == kMaxBlockClusters || terms_.size() >= kMostTerms) {
    close_block();
  }
  if (label_hashes_.empty()) {
    places_.assign(std::size_t{totals_} * kKinds, 0);
    repeated_.assign(totals_, 0);
  }
  label_hashes_.push_back(label_hash);
}

/// An entry can be several terms of the total's first run, or can open a run of another kind. It
/// is repeated until the total's extra terms have cost about as much as that run would.
inline bool BlockBuilder::may_repeat(std::uint32_t total, std::uint64_t extra_terms) {
  if (repeated_[total] + extra_terms >= kTermsInRun / 2) {
    repeated_[total] = kTermsInRun / 2;
    return false;
  }
  repeated_[total] += extra_terms;
  return true;
}

inline void BlockBuilder::add_entry(std::uint32_t total, std::uint64_t mass,
                                    std::uint16_t cluster) {
  const auto add_term = [&](std::uint64_t kind, std::int64_t digit) {
    const auto run = static_cast<std::uint32_t>(kind * totals_ + total);
    ++places_[run];
    terms_.push_back({run, cluster, static_cast<std::int16_t>(digit)});
  };
  if (mass == 0) return;
  if (mass <= kMaxCommonDigit) {
    if (!may_repeat(total, mass - 1)) return add_term(kPlaces + mass - 1, 0);
    for (; mass > 0; --mass) add_term(kPlaces, 0);
    return;
  }
  // Two digits would take two terms as well, so only a third term is an extra one.
  if (mass <= 2 * kMaxDigit || may_repeat(total, (mass - 1) / kMaxDigit - 1)) {
    for (; mass > kMaxDigit; mass -= kMaxDigit) add_term(0, kMaxDigit);
    return add_term(0, static_cast<std::int64_t>(mass));
  }
  auto rest = static_cast<std::int64_t>(mass);
  for (std::uint32_t place = 0; rest != 0; ++place) {
    const auto digit = static_cast<std::int16_t>(rest);
    if (digit != 0) add_term(place, digit);
    rest = (rest - digit) >> kDigitBits;
  }
}

void BlockBuilder::add(const Entries& entries) {
  const bool has_sums = !sums_->sources.empty();
  for (std::uint32_t at = 0; at < entries.size;) {
    const std::uint32_t cluster = entries.cluster(at);
    start_cluster(entries.hashes[cluster]);
    const auto in_block = static_cast<std::uint16_t>(label_hashes_.size() - 1);
    for (; at < entries.size && entries.cluster(at) == cluster; ++at) {
      const std::uint32_t total = entries.total(at);
      if (!has_sums || sums_->sources_of(total).empty())
        add_entry(total, entries.coarse(at), in_block);
    }
  }
}

/// Makes room for the terms, and turns each run's size into the place of its first term.
void BlockBuilder::list_runs(TermBlock& block) {
  std::uint32_t end = 0;
  for (std::uint32_t kind = 0; kind < kKinds; ++kind) {
    const bool own_digits = kind < kPlaces;
    const auto shift = static_cast<std::uint8_t>(own_digits ? kind * kDigitBits : 0);
    const auto common_digit = static_cast<std::uint8_t>(own_digits ? 0 : kind - kPlaces + 1);
    for (std::uint32_t total = 0; total < totals_; ++total) {
      std::uint32_t& place = places_[std::size_t{kind} * totals_ + total];
      const std::uint32_t size = own_digits ? (place + 1) / 2 * 2 : place;
      for (std::uint32_t done = 0; done < size; done += kMaxRunTerms) {
        const auto terms = static_cast<std::uint16_t>(std::min(kMaxRunTerms, size - done));
        block.runs.push_back({total, end + done, terms, shift, common_digit});
      }
      place = std::exchange(end, end + size);
    }
    if (kind + 1 == kPlaces) block.digits.resize(end);
  }
  block.clusters.resize(end + kTermsAhead);
  block.runs.shrink_to_fit();
}

void BlockBuilder::close_block() {
  if (label_hashes_.empty()) return;
  TermBlock block;
  block.label_hashes = label_hashes_;
  list_runs(block);
  std::int16_t unused_digit = 0;
  for (const Term term : terms_) {
    const std::uint32_t place = places_[term.run]++;
    block.clusters[place] = term.cluster;
    *(place < block.digits.size() ? &block.digits[place] : &unused_digit) = term.digit;
  }
  terms_.clear();
  label_hashes_.clear();
  store_->add(std::move(block));
}

}  // namespace calsweep::kernels
