// Deals the rows of each chunk into the stores as the archive is read.
#include <algorithm>
#include <unordered_set>

#include "engine/store/rank_exchange.hpp"
#include "engine/store/stored_rows.hpp"

namespace calsweep::engine {
namespace {

/// What one thread has taken in.
class Intake {
 public:
  Intake(StoredRows& rows, int worker, std::size_t counted_keys)
      : rows_(rows),
        worker_(worker),
        counter_(rows.has_atoms ? counted_keys : std::min<std::size_t>(counted_keys, 1 << 15)),
        unresolved_keys_(kernels::kPages) {}

  void take(input::RowChunk& chunk, slicing::Slicer& slicer) {
    slicer.classify(chunk, atoms_, worker_);
    if (rows_.has_atoms) {
      add<true>(chunk);
    } else {
      add<false>(chunk);
    }
  }

  void hand_over() {
    // Among stored keys a few counted ones would only cost each page a merge.
    for (const CountedKey& slot : counter_.slots()) {
      if (counting_ || slot.count > kFewRows) {
        if (slot.count > 0) rows_.counted[tick_of(slot.key) / kernels::kPageTicks].push_back(slot);
        continue;
      }
      for (std::uint64_t row = 0; row < slot.count; ++row) store_key(slot.key, slot.atom);
    }
    rows_.ledgers.resize(std::max(rows_.ledgers.size(), ledgers_.size()));
    for (std::size_t atom = 0; atom < ledgers_.size(); ++atom)
      rows_.ledgers[atom] += ledgers_[atom];
    for (std::size_t page = 0; page < kernels::kPages; ++page) {
      rows_.unresolved_keys[page] += unresolved_keys_[page];
    }
  }

 private:
  static constexpr std::uint64_t kFewRows = 16;

  void store_key(ForecastKey key, slicing::AtomId atom) {
    const std::size_t page = tick_of(key) / kernels::kPageTicks;
    if (rows_.has_atoms) return key_writer_.add(page, std::array{key, atom});
    if (!is_resolved(key)) ++unresolved_keys_[page];
    key_writer_.add(page, std::array{key});
  }

  template <bool HasAtoms>
  void add(const input::RowChunk& chunk) {
    if (chunk.keys.empty()) return;
    const std::size_t atoms = HasAtoms ? std::ranges::max(atoms_) + 1 : 1;
    ledgers_.resize(std::max(ledgers_.size(), atoms));
    if (counting_) {
      add_keys<HasAtoms, true>(chunk.keys);
    } else {
      add_keys<HasAtoms, false>(chunk.keys);
    }
    if (rows_.clustered) add_clusters<HasAtoms>(chunk);
  }

  template <bool HasAtoms, bool Counting>
  void add_keys(std::span<const ForecastKey> keys) {
    std::size_t stored = 0;
    if (!HasAtoms) ledgers_[0].forecasts += keys.size();
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const ForecastKey key = keys[row];
      const slicing::AtomId atom = HasAtoms ? atoms_[row] : 0;
      if (HasAtoms) ++ledgers_[atom].forecasts;
      if (!is_forecast(key)) [[unlikely]] {
        --ledgers_[atom].forecasts;
        ++(key == kMissingKey ? ledgers_[atom].missing : ledgers_[atom].invalid);
        continue;
      }
      if (Counting && counter_.count(atom, key)) continue;
      ++stored;
      store_key(key, atom);
    }
    // Once most keys find the counter full, looking there is wasted time.
    counting_ = Counting && stored <= keys.size() / 2;
  }

  template <bool HasAtoms>
  void add_clusters(const input::RowChunk& chunk) {
    RowStore::Writer& store = rows_.clusters.writer(worker_);
    for (std::size_t row = 0; row < chunk.keys.size(); ++row) {
      const ForecastKey key = chunk.keys[row];
      if (!is_resolved(key)) continue;
      const auto low = static_cast<std::uint32_t>(chunk.clusters[row]);
      const auto high = static_cast<std::uint32_t>(chunk.clusters[row] >> 32);
      if constexpr (HasAtoms) {
        store.add(high >> (32 - kBucketBits), std::array{low, high, key, atoms_[row]});
      } else {
        store.add(high >> (32 - kBucketBits), std::array{low, high, key});
      }
    }
  }

  StoredRows& rows_;
  int worker_;
  RowStore::Writer& key_writer_ = rows_.keys.writer(worker_);
  KeyCounter counter_;
  bool counting_ = true;
  std::vector<slicing::AtomId> atoms_;
  std::vector<Ledger> ledgers_;
  std::vector<std::uint64_t> unresolved_keys_;
};

std::uint64_t most_ticks(const StoredRows& rows, runtime::Team& team) {
  std::uint64_t most = 0;
  for (std::size_t page = 0; page < kernels::kPages; ++page) {
    std::unordered_set<Tick> ticks;
    for (const CountedKey& counted : rows.counted[page]) ticks.insert(tick_of(counted.key));
    most += ticks.size() + rows.keys.rows(page);
  }
  team.sum({&most, 1});
  return most;
}

}  // namespace

StoredRows read_rows(input::Archive& archive, slicing::Slicer& slicer, Workspace& work) {
  const runtime::Budget& budget = work.budget;
  StoredRows rows;
  rows.has_atoms = slicer.divides_rows();
  rows.clustered = slicer.makes_clusters() || !archive.cluster_column().empty();
  rows.counted.resize(kernels::kPages);
  rows.unresolved_keys.resize(kernels::kPages);
  const std::uint64_t memory = budget.rows;
  const std::uint64_t key_memory = rows.clustered ? memory / 4 : memory;
  const std::size_t atom_words = rows.has_atoms ? 1 : 0;
  rows.keys = RowStore(1 + atom_words, budget.threads, key_memory, work.spill_folder);
  rows.clusters = RowStore(3 + atom_words, budget.threads, memory - key_memory, work.spill_folder);

  std::vector<std::unique_ptr<Intake>> intakes(budget.threads);
  input::ReadOptions options;
  options.threads = budget.threads;
  options.chunk_rows = budget.chunk_rows;
  options.progress = [&](double done) { work.monitor.progress(done); };
  options.part = work.team.rank();
  options.parts = work.team.size();
  rows.report = archive.read(options, [&](input::RowChunk& chunk, int worker) {
    auto& intake = intakes[worker];
    if (!intake) intake = std::make_unique<Intake>(rows, worker, budget.counted_keys);
    intake->take(chunk, slicer);
  });
  for (auto& intake : intakes) {
    if (intake) std::exchange(intake, nullptr)->hand_over();
  }

  if (work.team.size() > 1) {
    work.monitor.phase("exchange");
    rows.report = archive.merge(work.team.gather(rows.report.partial));
    exchange_rows(rows, slicer, work);
  }
  rows.most_ticks = most_ticks(rows, work.team);
  work.spilled_bytes += rows.keys.spilled_bytes() + rows.clusters.spilled_bytes();
  rows.catalog = slicer.catalog();
  rows.ledgers.resize(rows.catalog.atoms);
  return rows;
}

}  // namespace calsweep::engine
