// The cluster bootstrap on a GPU, as a sparse integer product. A term is an entry, put in the order
// in which the weights that it needs stay in the L2 cache.
#pragma once

#include <algorithm>
#include <bit>
#include <deque>
#include <optional>

#include "core/contract.hpp"
#include "kernels/cuda/card_shares.hpp"
#include "runtime/spill_file.hpp"

namespace calsweep::kernels {

/// A shard's terms, and the hashes of its clusters.
struct Terms {
  static constexpr int kMassBits = 36;

  std::uint64_t* keys;    ///< A block of clusters, and then a total.
  std::uint64_t* values;  ///< A cluster, and then its rows or their coarse mass.
  std::uint64_t* hashes;
  std::uint32_t size, clusters;
  int total_bits;

  /// The key of an entry whose total is a sum. It is sorted last, and left out.
  static constexpr std::uint64_t kSummed = UINT64_MAX;
};

/// A thread for each entry.
struct MakeTerms {
  Entries entries;
  std::uint32_t block_clusters;
  const std::uint32_t* source_starts;
  Terms terms;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const std::uint64_t cluster = entries.cluster(at);
    const std::uint32_t total = entries.total(at);
    const std::uint64_t block = entries.cluster(at) / block_clusters;
    terms.keys[at] = source_starts[total + 1] > source_starts[total]
                         ? Terms::kSummed
                         : block << terms.total_bits | total;
    terms.values[at] = cluster << Terms::kMassBits | entries.coarse(at);
    if (at < entries.clusters) terms.hashes[at] = entries.hashes[at];
  }
};

/// A thread for each cluster and draw.
struct DrawWeights {
  std::uint64_t seed;
  const std::uint64_t* hashes;
  std::uint32_t first_draw, draws;
  std::uint64_t* weights;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const RandomBits words =
        cluster_weights(seed, hashes[thread / draws], first_draw + thread % draws);
    weights[2 * std::size_t{thread}] = words.low;
    weights[2 * std::size_t{thread} + 1] = words.high;
  }
};

/// A thread for each run of terms and word of sixteen replicates. A warp reads one term, and 256
/// neighbouring bytes of weights.
struct AddTerms {
  static constexpr std::uint32_t kRunTerms = 4 * kByteTerms;

  Terms terms;
  const std::uint64_t* weights;
  std::uint32_t words;
  std::size_t tile_size;
  std::int64_t* totals;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    constexpr std::uint64_t kLowNibbles = 0x0F0F'0F0F'0F0F'0F0F;
    const std::uint32_t word = thread % words;
    std::uint32_t at = thread / words * kRunTerms;
    const std::uint32_t end = at + kRunTerms < terms.size ? at + kRunTerms : terms.size;
    while (at < end && terms.keys[at] != Terms::kSummed) {
      const std::uint64_t key = terms.keys[at];
      std::uint64_t sums[kWordWeights] = {};
      const auto add_bytes = [&](std::uint64_t low, std::uint64_t high, std::uint64_t times) {
        CALSWEEP_UNROLL
        for (int byte = 0; byte < 8; ++byte) {
          sums[byte] += times * static_cast<std::uint8_t>(low >> (8 * byte));
          sums[8 + byte] += times * static_cast<std::uint8_t>(high >> (8 * byte));
        }
      };
      // Most terms have few rows, and eight of their weights are added at once, in bytes.
      std::uint64_t low = 0, high = 0;
      for (std::uint32_t in_bytes = 0; at < end && terms.keys[at] == key; ++at) {
        const std::uint64_t mass = terms.values[at] % (std::uint64_t{1} << Terms::kMassBits);
        const std::uint64_t nibbles =
            weights[(terms.values[at] >> Terms::kMassBits) * words + word];
        if (mass > kByteTerms) {
          add_bytes(nibbles & kLowNibbles, nibbles >> 4 & kLowNibbles, mass);
          continue;
        }
        const auto rows = static_cast<std::uint32_t>(mass);
        if ((in_bytes += rows) > kByteTerms) {
          add_bytes(low, high, 1);
          low = high = 0;
          in_bytes = rows;
        }
        low += rows * (nibbles & kLowNibbles);
        high += rows * (nibbles >> 4 & kLowNibbles);
      }
      add_bytes(low, high, 1);
      auto* out = reinterpret_cast<std::uint64_t*>(totals) + word / kWordsInTile * tile_size +
                  (key & ((std::uint64_t{1} << terms.total_bits) - 1)) * kTile;
      CALSWEEP_UNROLL
      for (std::uint32_t own = 0; own < kWordWeights; ++own) {
        add(out[replicate_in_tile(word, own)], sums[own]);
      }
    }
  }
};

/// A thread for each tile, total that is a sum, and replicate.
struct SumTotals {
  const std::uint32_t *summed, *starts, *sources;
  std::uint32_t count;
  std::size_t tile_size;
  std::int64_t* totals;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const std::size_t total = summed[thread / kTile % count];
    std::int64_t* own = totals + thread / kTile / count * tile_size + thread % kTile;
    std::int64_t sum = 0;
    for (std::uint32_t at = starts[total]; at < starts[total + 1]; ++at)
      sum += own[std::size_t{sources[at]} * kTile];
    own[total * kTile] = sum;
  }
};

/// A batch's terms stay on the card for every wave. Those that do not fit wait on disk.
template <class Device>
class GridTerms {
 public:
  GridTerms(Device& device, CardShares shares, const TotalSums& sums,
            const std::filesystem::path& spill_folder)
      : device_(device), shares_(shares), totals_(sums.totals()), file_(spill_folder) {
    for (std::uint32_t total = 0; total < totals_; ++total) {
      if (!sums.sources_of(total).empty()) summed_.push_back(total);
    }
    const auto place = [&](std::span<const std::uint32_t> list, std::size_t at) {
      return device.stage(list, sum_lists_[at]);
    };
    sum_totals_ = {place(summed_, 0),
                   place(sums.starts, 1),
                   place(sums.sources, 2),
                   static_cast<std::uint32_t>(summed_.size()),
                   std::size_t{totals_} * kTile,
                   nullptr};
  }

  [[nodiscard]] std::uint64_t spilled_bytes() const { return file_.bytes(); }

  void add(const Entries& entries) {
    if (entries.size == 0) return;
    expect(entries.clusters <= 1U << (64 - Terms::kMassBits), "a cluster and a mass fit in a term");
    Set& set = sets_.emplace_back();
    set.terms = {nullptr, nullptr, nullptr, entries.size, entries.clusters, entries.total_bits};
    const std::size_t bytes = set.words() * sizeof(std::uint64_t);
    const bool stays = bytes <= shares_.terms;
    if (stays) shares_.terms -= bytes;
    const Terms terms = set.at(device_.room(stays ? set.held : passing_, set.words()));
    // Ending a total costs as much as a few dozen terms, so blocks grow until its runs are that
    // long.
    const auto block_clusters = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(
        std::uint64_t{64} * totals_ * entries.clusters / entries.size, 2048, 1U << 31));
    device_.for_each(entries.size, MakeTerms{entries, block_clusters, sum_totals_.starts, terms});
    device_.sort_pairs(
        terms.keys, terms.values, terms.size,
        terms.total_bits + static_cast<int>(std::bit_width(entries.clusters / block_clusters)));
    if (stays) return;
    set.offset = file_.bytes();
    in_pieces(set, [&](std::size_t first, std::span<std::uint64_t> piece) {
      device_.copy_out(terms.keys + first, piece);
      const std::span<const std::byte> own = std::as_bytes(piece);
      file_.append({&own, 1});
    });
  }

  void add_to(std::int64_t* totals, Wave wave, std::uint64_t seed,
              const Resampler::Progress& progress) {
    const std::size_t tile_size = std::size_t{totals_} * kTile;
    for (std::size_t at = 0; at < sets_.size(); ++at) {
      const Terms terms = bring(sets_[at]);
      const std::size_t runs = (terms.size + AddTerms::kRunTerms - 1) / AddTerms::kRunTerms;
      const std::size_t fitting =
          std::min(shares_.weights / kWeightRowBytes, std::size_t{1} << 28) /
          std::max<std::size_t>(terms.clusters, runs);
      // A multiple of four tiles keeps each warp on one run.
      const auto step = static_cast<std::uint32_t>(fitting < 4 ? std::max<std::size_t>(fitting, 1)
                                                               : fitting / 4 * 4);
      for (std::uint32_t tile = 0; tile < wave.tiles; tile += step) {
        const std::uint32_t tiles = std::min(step, wave.tiles - tile);
        const std::uint32_t words = tiles * kWordsInTile;
        std::uint64_t* weights = device_.room(weights_, std::size_t{terms.clusters} * words);
        device_.for_each(std::size_t{terms.clusters} * tiles * kDrawsInTile,
                         DrawWeights{seed, terms.hashes, (wave.first_tile + tile) * kDrawsInTile,
                                     tiles * kDrawsInTile, weights});
        device_.for_each(runs * words,
                         AddTerms{terms, weights, words, tile_size, totals + tile * tile_size});
      }
      progress(static_cast<double>(at + 1) / static_cast<double>(sets_.size()));
    }
  }

  /// Fills the totals that are sums of others. Ranks exchange totals without those.
  void add_sums(std::int64_t* totals, std::uint32_t tiles) {
    sum_totals_.totals = totals;
    device_.for_each(std::size_t{tiles} * sum_totals_.count * kTile, sum_totals_);
  }

 private:
  using Words = typename Device::template Array<std::uint64_t>;

  struct Set {
    Terms terms;
    Words held;
    std::optional<std::uint64_t> offset;  ///< In the file, if it is there.

    [[nodiscard]] std::size_t words() const { return 2 * std::size_t{terms.size} + terms.clusters; }
    [[nodiscard]] Terms at(std::uint64_t* words) const {
      return {words,      words + terms.size, words + 2 * std::size_t{terms.size},
              terms.size, terms.clusters,     terms.total_bits};
    }
  };

  template <class Copy>
  static void in_pieces(const Set& set, const Copy& copy) {
    std::vector<std::uint64_t> piece(std::min(set.words(), std::size_t{1} << 19));
    for (std::size_t first = 0; first < set.words(); first += piece.size()) {
      copy(first, std::span(piece).first(std::min(piece.size(), set.words() - first)));
    }
  }

  Terms bring(Set& set) {
    if (!set.offset) return set.at(set.held.data());
    std::uint64_t* words = device_.room(passing_, set.words());
    in_pieces(set, [&](std::size_t first, std::span<std::uint64_t> piece) {
      file_.read(*set.offset + first * sizeof(std::uint64_t), std::as_writable_bytes(piece));
      device_.copy_in(words + first, std::span<const std::uint64_t>(piece));
    });
    return set.at(words);
  }

  Device& device_;
  CardShares shares_;
  std::uint32_t totals_;
  std::vector<std::uint32_t> summed_;
  typename Device::template Array<std::uint32_t> sum_lists_[3];
  SumTotals sum_totals_ = {};
  runtime::SpillFile file_;
  std::deque<Set> sets_;
  Words passing_, weights_;
};

}  // namespace calsweep::kernels
