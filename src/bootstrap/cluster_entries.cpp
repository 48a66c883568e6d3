#include "bootstrap/cluster_entries.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "bootstrap/layout.hpp"
#include "calsweep/error.hpp"
#include "kernels/parallel.hpp"

namespace calsweep {
namespace {

/// Numbers label hashes from 0 as they come.
class ClusterNumbers {
 public:
  std::uint32_t number(std::uint64_t hash) {
    Slot& slot = find(hash);
    if (slot.number_plus_one > 0) return slot.number_plus_one - 1;
    if (hashes_.size() == std::size_t{1} << (32 - kBatchSliceBits)) {
      throw InputError("There are more than 4 billion clusters, the limit. Use --cluster none.");
    }
    hashes_.push_back(hash);
    slot = {hash, static_cast<std::uint32_t>(hashes_.size())};
    if (hashes_.size() * (slots_.size() < kSmall ? 8 : 2) > slots_.size()) grow();
    return static_cast<std::uint32_t>(hashes_.size() - 1);
  }

  [[nodiscard]] std::uint64_t hash(std::uint32_t number) const { return hashes_[number]; }

  void clear() {
    if (!hashes_.empty()) std::ranges::fill(slots_, Slot{});
    hashes_.clear();
  }

 private:
  static constexpr std::size_t kSmall = std::size_t{1} << 15;
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t number_plus_one = 0;
  };

  Slot& find(std::uint64_t hash) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.hash == hash || slot.number_plus_one == 0) return slot;
    }
  }

  void grow() {
    slots_.assign(slots_.size() * 2, {});
    for (std::uint32_t at = 0; at < hashes_.size(); ++at) find(hashes_[at]) = {hashes_[at], at + 1};
  }

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::vector<std::uint64_t> hashes_;
};

/// One thread's work on a few buckets at a time.
class Collapser {
 public:
  Collapser(const StoredRows& rows, const SliceBatch& batch,
            std::span<const CellFinder* const> finders, Workspace& work, int worker,
            const ClusterConsumer& consume)
      : rows_(rows),
        batch_(batch),
        finders_(finders),
        work_(work),
        worker_(worker),
        consume_(consume) {}

  void run(IndexRange buckets) {
    numbers_.clear();
    for (std::size_t bucket = buckets.first; bucket < buckets.first + buckets.size; ++bucket) {
      rows_.clusters.read(bucket, [&](RowStore::Words words) {
        add_keys(words);
        if (keys_.size() >= work_.budget.piece_keys) collapse(true);
      });
    }
    if (entries_.empty()) return collapse(false);
    collapse(true);
    const std::vector<ClusterEntry> merged = std::exchange(entries_, {});
    for (const ClusterEntry& entry : merged) add_entry(entry, false);
    hand_over();
  }

 private:
  void add_keys(RowStore::Words words) {
    for (std::size_t at = 0; at < words.size(); at += rows_.clusters.words()) {
      const auto slices = batch_.slices_of(rows_.has_atoms ? words[at + 3] : 0);
      if (slices.empty()) continue;
      const std::uint64_t cluster = numbers_.number(std::uint64_t{words[at + 1]} << 32 | words[at]);
      for (const std::uint32_t slice : slices) {
        keys_.push_back((cluster * kMaxBatchSlices + slice) << 32 | words[at + 2]);
      }
    }
  }

  /// If the keys are a `piece` of the buckets' rows, their entries are kept and merged.
  void collapse(bool piece) {
    const auto [keys, counts] = work_.sorters[worker_]->collapse(keys_);
    const std::vector<ClusterEntry> earlier = piece ? std::exchange(entries_, {}) : Entries();
    auto next = earlier.begin();
    for (std::size_t at = 0; at < keys.size(); ++at) {
      const auto owner = static_cast<std::uint32_t>(keys[at] >> 32);
      const ClusterEntry entry = finders_[owner % kMaxBatchSlices]->entry(
          owner, static_cast<ForecastKey>(keys[at]), counts[at]);
      for (; next != earlier.end() && place(*next) <= place(entry); ++next) add_entry(*next, true);
      add_entry(entry, piece);
    }
    for (; next != earlier.end(); ++next) add_entry(*next, true);
    keys_.clear();
    if (!piece) hand_over();
  }

  static std::uint64_t place(const ClusterEntry& entry) {
    return std::uint64_t{entry.owner} << 32 | entry.cell;
  }

  void add_entry(const ClusterEntry& entry, bool keep) {
    if (!entries_.empty()) {
      if (place(entries_.back()) == place(entry)) return entries_.back() += entry;
      if (!keep && (entries_.back().owner ^ entry.owner) >= kMaxBatchSlices) hand_over();
    }
    entries_.push_back(entry);
  }

  void hand_over() {
    if (entries_.empty()) return;
    consume_(numbers_.hash(entries_[0].owner / kMaxBatchSlices), entries_, worker_);
    entries_.clear();
  }

  using Entries = std::vector<ClusterEntry>;
  const StoredRows& rows_;
  const SliceBatch& batch_;
  std::span<const CellFinder* const> finders_;
  Workspace& work_;
  int worker_;
  const ClusterConsumer& consume_;
  ClusterNumbers numbers_;
  std::vector<std::uint64_t> keys_;
  Entries entries_;
};

std::int64_t nearest(double value) {
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
  return same_bits<std::int64_t>(value + kRounder) - same_bits<std::int64_t>(kRounder);
}

}  // namespace

void refuse_huge_cluster() {
  throw InputError(
      "The clusters are too large: the limit is 4 billion resolved forecasts in one, and 1.8e19 "
      "for the sum of their squared sizes. Choose a finer --cluster.");
}

CellFinder::CellFinder(const Profile& profile, std::span<const std::uint32_t> cell_ends,
                       double score_scale)
    : score_scale_(score_scale) {
  for (const std::uint32_t end : cell_ends) {
    const Tick last = profile.segments()[end - 1].last;
    first_cell_of_page_.resize(last / kPageTicks + 1, last_ticks_.size());
    last_ticks_.push_back(last);
  }
  first_cell_of_page_.push_back(last_ticks_.size());
}

inline ClusterEntry CellFinder::entry(std::uint32_t owner, ForecastKey key,
                                      std::uint32_t count) const {
  const Tick tick = tick_of(key);
  std::uint32_t cell = first_cell_of_page_[tick / kPageTicks];
  // A search without branches, which would mostly be guessed wrong.
  for (std::uint32_t left = first_cell_of_page_[tick / kPageTicks + 1] - cell; left > 0;
       left /= 2) {
    const std::uint32_t step = (left + 1) / 2;
    cell += last_ticks_[cell + step - 1] < tick ? step : 0;
  }
  const std::uint32_t happened = key & 1U;
  const std::int64_t rows = count;
  const double p = tick * 1e-9;
  const double error = happened - p;
  const double lean = (1 - 2 * p) * kZScale;
  const bool scored = score_scale_ > 0;
  return {owner,
          cell,
          count * (1 - happened),
          count * happened,
          rows * tick,
          rows * millionths(tick),
          scored ? rows * nearest(error * error * score_scale_) : 0,
          scored ? rows * nearest(log_loss(tick, happened != 0) * score_scale_) : 0,
          rows * nearest(lean * error),
          rows * nearest(lean * std::sqrt(p * std::fabs(1 - p)))};
}

void for_each_cluster(const StoredRows& rows, const SliceBatch& batch,
                      std::span<const CellFinder* const> finders, Workspace& work, int workers,
                      const ClusterConsumer& consume) {
  const std::size_t wanted_rows = std::min(work.backend.sort_keys(), work.budget.piece_keys / 2);
  std::vector<IndexRange> tasks;
  std::uint64_t task_rows = wanted_rows;
  for (std::uint32_t bucket = 0; bucket < kBuckets; ++bucket) {
    if (task_rows >= wanted_rows) {
      tasks.push_back({bucket, 0});
      task_rows = 0;
    }
    task_rows += rows.clusters.rows(bucket);
    ++tasks.back().size;
  }
  std::vector<std::unique_ptr<Collapser>> collapsers(workers);
  parallel_for(tasks.size(), workers, [&](std::size_t task, int worker) {
    auto& own = collapsers[worker];
    if (!own) own = std::make_unique<Collapser>(rows, batch, finders, work, worker, consume);
    own->run(tasks[task]);
    work.monitor.progress(static_cast<double>(task) / static_cast<double>(tasks.size()));
  });
}

}  // namespace calsweep
