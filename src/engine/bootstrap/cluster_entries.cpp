#include "engine/bootstrap/cluster_entries.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "calsweep/error.hpp"
#include "core/portable_math.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

/// Numbers label hashes from 0 as they come.
class ClusterNumbers {
 public:
  std::uint32_t number(std::uint64_t hash) {
    Slot& slot = find(hash);
    if (slot.number_plus_one > 0) return slot.number_plus_one - 1;
    if (hashes_.size() == std::size_t{1} << (32 - kernels::kBatchSliceBits)) {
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

  void run(kernels::IndexRange buckets) {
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
    for (const ClusterEntry& entry : merged) entry_at(entry.owner, entry.cell, false) += entry;
    hand_over();
  }

 private:
  void add_keys(RowStore::Words words) {
    if (!rows_.has_atoms) {
      for (std::size_t at = 0; at < words.size(); at += 3) {
        keys_.push_back(cluster_bits(&words[at]) | words[at + 2]);
      }
      return;
    }
    // Most rows are in other batches. Listing the rest first needs no branch.
    chosen_.resize(words.size() / 4 + 1);
    std::size_t count = 0;
    for (std::size_t at = 0; at < words.size(); at += 4) {
      chosen_[count] = &words[at];
      count += batch_.slices_of(words[at + 3]).empty() ? 0 : 1;
    }
    for (const std::uint32_t* row : std::span(chosen_).first(count)) {
      const std::uint64_t key = cluster_bits(row) | row[2];
      for (const std::uint64_t slice : batch_.slices_of(row[3])) keys_.push_back(key | slice << 32);
    }
  }

  std::uint64_t cluster_bits(const std::uint32_t* row) {
    const std::uint64_t number = numbers_.number(std::uint64_t{row[1]} << 32 | row[0]);
    return number * kernels::kMaxBatchSlices << 32;
  }

  /// If the keys are a `piece` of the buckets' rows, their entries are kept and merged.
  void collapse(bool piece) {
    const auto [keys, counts] = work_.sorters[worker_]->collapse(keys_);
    const std::vector<ClusterEntry> earlier = piece ? std::exchange(entries_, {}) : Entries();
    auto next = earlier.begin();
    const auto finder_of = [&](std::uint64_t key) {
      return finders_[(key >> 32) % kernels::kMaxBatchSlices];
    };
    // A loop of its own, so that its cache misses overlap.
    cells_.resize(keys.size());
    for (std::size_t at = 0; at < keys.size(); ++at) {
      cells_[at] = finder_of(keys[at])->cell_of(tick_of(static_cast<ForecastKey>(keys[at])));
    }
    for (std::size_t at = 0; at < keys.size(); ++at) {
      const auto owner = static_cast<std::uint32_t>(keys[at] >> 32);
      const std::pair place(owner, cells_[at]);
      for (; next != earlier.end() && std::pair(next->owner, next->cell) <= place; ++next) {
        entry_at(next->owner, next->cell, true) += *next;
      }
      entry_at(owner, cells_[at], piece) +=
          finder_of(keys[at])->entry(static_cast<ForecastKey>(keys[at]), counts[at]);
    }
    for (; next != earlier.end(); ++next) entry_at(next->owner, next->cell, true) += *next;
    keys_.clear();
    if (!piece) hand_over();
  }

  /// Entries come in order. Unless they are kept, a new cluster's first ends the last cluster.
  [[gnu::always_inline]] ClusterEntry& entry_at(std::uint32_t owner, std::uint32_t cell,
                                                bool keep) {
    if (!entries_.empty()) {
      if (entries_.back().owner == owner && entries_.back().cell == cell) return entries_.back();
      if (!keep && (entries_.back().owner ^ owner) >= kernels::kMaxBatchSlices) hand_over();
    }
    ClusterEntry& entry = entries_.emplace_back();
    entry.owner = owner;
    entry.cell = cell;
    return entry;
  }

  void hand_over() {
    if (entries_.empty()) return;
    consume_(numbers_.hash(entries_[0].owner / kernels::kMaxBatchSlices), entries_, worker_);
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
  std::vector<const std::uint32_t*> chosen_;
  std::vector<std::uint32_t> cells_;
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
    : step_bits_(std::max(16, 30 - static_cast<int>(std::bit_width(cell_ends.size())))),
      score_scale_(score_scale) {
  for (const std::uint32_t end : cell_ends) {
    const Tick last = profile.segments()[end - 1].last;
    first_cell_of_step_.resize((last >> step_bits_) + 1, last_ticks_.size());
    last_ticks_.push_back(last);
  }
  first_cell_of_step_.push_back(last_ticks_.size());
}

inline std::uint32_t CellFinder::cell_of(Tick tick) const {
  const std::uint32_t* step = &first_cell_of_step_[tick >> step_bits_];
  std::uint32_t cell = step[0];
  for (std::uint32_t size = step[1] - cell; size > 2; size -= size / 2) {
    cell += last_ticks_[cell + size / 2 - 1] < tick ? size / 2 : 0;
  }
  // Most steps hold at most two cells' ends, and then no branch is guessed wrong.
  cell += last_ticks_[cell] < tick ? 1 : 0;
  return cell + (last_ticks_[cell] < tick ? 1 : 0);
}

inline ClusterEntry CellFinder::entry(ForecastKey key, std::uint32_t count) const {
  const Tick tick = tick_of(key);
  const std::uint32_t happened = key & 1U;
  const std::int64_t rows = count;
  const double p = tick * 1e-9;
  const double error = happened - p;
  const double lean = (1 - 2 * p) * kZScale;
  const bool scored = score_scale_ > 0;
  return {0,
          0,
          count * (1 - happened),
          count * happened,
          rows * tick,
          scored ? rows * nearest(error * error * score_scale_) : 0,
          scored ? rows * nearest(log_loss(tick, happened != 0) * score_scale_) : 0,
          rows * nearest(lean * error),
          rows * nearest(lean * std::sqrt(p * std::fabs(1 - p)))};
}

void for_each_cluster(const StoredRows& rows, const SliceBatch& batch,
                      std::span<const CellFinder* const> finders, Workspace& work, int workers,
                      const ClusterConsumer& consume) {
  const std::size_t wanted_rows = std::min(work.backend.sort_keys(), work.budget.piece_keys / 2);
  std::vector<kernels::IndexRange> tasks;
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
  runtime::parallel_for(tasks.size(), workers, [&](std::size_t task, int worker) {
    auto& own = collapsers[worker];
    if (!own) own = std::make_unique<Collapser>(rows, batch, finders, work, worker, consume);
    own->run(tasks[task]);
    work.monitor.progress(static_cast<double>(task) / static_cast<double>(tasks.size()));
  });
}

}  // namespace calsweep::engine
