// Deals the rows of each chunk into the stores as the archive is read.
#include <algorithm>
#include <array>

#include "engine/store/key_counter.hpp"
#include "engine/store/rank_exchange.hpp"
#include "engine/store/row_hash.hpp"
#include "engine/store/stored_rows.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

using kernels::kPages;

std::uint32_t page_of(ForecastKey key) { return tick_of(key) / kernels::kPageTicks; }

std::size_t bucket_of(std::uint64_t cluster) { return cluster >> (64 - kBucketBits); }

/// Of the resolved forecasts, and of the others.
using TimeSamples = std::array<TimeSample, 2>;
TimeSamples empty_samples() { return {TimeSample(true), TimeSample(false)}; }

/// What one thread has taken in.
class Intake {
 public:
  Intake(StoredRows& rows, slicing::Slicer& slicer, int worker, const runtime::Budget& budget)
      : rows_(rows),
        slicer_(slicer),
        budget_(budget),
        worker_(worker),
        counter_(slicer.divides_rows() ? budget.counted_keys
                                       : std::min<std::size_t>(budget.counted_keys, 1 << 15)),
        unresolved_in_page_(kPages) {}

  void take(input::RowChunk& chunk) {
    slicer_.classify(chunk, atoms_, worker_);
    if (chunk.keys.empty()) return;
    if (slicer_.divides_rows()) {
      add<true>(chunk);
    } else {
      add<false>(chunk);
    }
    note_exceptions(chunk);
    if (chunk.classes != nullptr) {
      class_sums_.add(chunk, atoms_);
      budget_.require_early(4 * class_sums_.bytes() * budget_.threads,
                            "--classes with so many slices");
    }
    const std::span<const Time> times = slicer_.times_of(chunk), dates = slicer_.dates_of(chunk);
    if (dates.empty()) return;
    const auto clusters = std::span(chunk.clusters).first(rows_.clustered ? dates.size() : 0);
    for (TimeSample& sample : times_)
      sample.add(chunk.keys, clusters, times.empty() ? dates : times, dates);
  }

  void hand_over(TimeSamples& times) {
    // Among stored keys a few counted ones would only cost each page a merge.
    for (const CountedKey& slot : counter_.slots()) {
      if (counting_ || slot.count > kFewRows) {
        if (slot.count > 0) rows_.counted.push_back(slot);
        continue;
      }
      for (std::uint64_t row = 0; row < slot.count; ++row)
        store_key({slot.key, slot.atom}, rows_.by_page.format());
    }
    for (std::size_t at = 0; at < times.size(); ++at)
      times[at].add(times_[at].clusters(), times_[at].range());
    rows_.class_sums.add(class_sums_);
    rows_.ledgers.resize(std::max(rows_.ledgers.size(), ledgers_.size()));
    for (std::size_t atom = 0; atom < ledgers_.size(); ++atom)
      rows_.ledgers[atom] += ledgers_[atom];
    for (std::size_t page = 0; page < kPages; ++page)
      rows_.unresolved_in_page[page] += unresolved_in_page_[page];
  }

 private:
  static constexpr std::uint64_t kFewRows = 16;
  /// Independent rows can be stored under any hash, and so many neighbours share one.
  static constexpr std::size_t kIndependentRun = 256;

  void note_exceptions(const input::RowChunk& chunk) {
    const auto ledger_of = [&](std::size_t row) -> Ledger& {
      return ledgers_[slicer_.divides_rows() ? atoms_[row] : 0];
    };
    for (const std::size_t row : chunk.not_due) ++ledger_of(row).not_due;
    for (const std::size_t row : chunk.late) ++ledger_of(row).late;
    for (const std::size_t row : chunk.overdue) ++ledger_of(row).overdue;
    for (const std::size_t row : chunk.rounded_to_certain) {
      const ForecastKey key = chunk.keys[row];
      if (!is_resolved(key)) continue;
      ++ledger_of(row).rounded_to_certain;
      if ((tick_of(key) == 0) == (outcome_of(key) == Outcome::yes))
        ++ledger_of(row).rounded_and_wrong;
    }
  }

  [[gnu::always_inline]] void store_key(const Row& row, RowFormat format) {
    if (!format.atom && !is_resolved(row.key)) ++unresolved_in_page_[page_of(row.key)];
    page_writer_.add(page_of(row.key), row, format);
  }

  template <bool HasAtoms>
  void add(const input::RowChunk& chunk) {
    const std::size_t atoms = HasAtoms ? std::ranges::max(atoms_) + 1 : 1;
    ledgers_.resize(std::max(ledgers_.size(), atoms));
    if (rows_.weighted()) {
      add_weighted_keys(chunk);
    } else if (counting_) {
      add_keys<HasAtoms, true>(chunk.keys);
    } else {
      add_keys<HasAtoms, false>(chunk.keys);
    }
    const RowFormat format = rows_.by_cluster.format();
    if (format == RowFormat{.atom = HasAtoms, .cluster = true}) {
      add_clusters(chunk, {.atom = HasAtoms, .cluster = true});
    } else if (format == RowFormat{.atom = HasAtoms, .cluster = true, .time = true}) {
      add_clusters(chunk, {.atom = HasAtoms, .cluster = true, .time = true});
    } else if (format.cluster) {
      add_clusters(chunk, format);
    }
  }

  void add_weighted_keys(const input::RowChunk& chunk) {
    const RowFormat format = rows_.by_page.format();
    for (std::size_t at = 0; at < chunk.keys.size(); ++at) {
      const Row row = {
          .key = chunk.keys[at], .atom = format.atom ? atoms_[at] : 0, .weight = chunk.weights[at]};
      Ledger& ledger = ledgers_[row.atom];
      ++(is_forecast(row.key)     ? ledger.forecasts
         : row.key == kMissingKey ? ledger.missing
                                  : ledger.invalid);
      if (is_forecast(row.key)) store_key(row, format);
    }
  }

  template <bool HasAtoms, bool Counting>
  void add_keys(std::span<const ForecastKey> keys) {
    std::size_t stored = 0;
    if (!HasAtoms) ledgers_[0].forecasts += keys.size();
    const auto atom_of = [&](std::size_t row) { return HasAtoms ? atoms_[row] : 0; };
    for (std::size_t row = 0; HasAtoms && row < keys.size(); ++row)
      ++ledgers_[atoms_[row]].forecasts;
    const auto take = [&](std::size_t row) {
      if (is_forecast(keys[row])) [[likely]] {
        ++stored;
        return store_key({keys[row], atom_of(row)}, {.atom = HasAtoms});
      }
      Ledger& ledger = ledgers_[atom_of(row)];
      --ledger.forecasts;
      ++(keys[row] == kMissingKey ? ledger.missing : ledger.invalid);
    };
    if (Counting) counter_.count(keys, atom_of, take);
    for (std::size_t row = 0; !Counting && row < keys.size(); ++row) take(row);
    // Once most keys find the counter full, looking there is wasted time.
    counting_ = Counting && stored <= keys.size() / 2;
  }

  /// All of it is inlined, so that a constant format leaves no test in the loop.
  [[gnu::always_inline]] void add_clusters(const input::RowChunk& chunk, RowFormat format) {
    RowStore::Writer& store = rows_.by_cluster.writer(worker_);
    const std::span<const Time> times = slicer_.times_of(chunk);
    const std::span<const Time> deadlines = format.deadline ? slicer_.dates_of(chunk) : times;
    const bool clustered = rows_.clustered;
    const ForecastKey* keys = chunk.keys.data();
    const std::uint64_t* clusters = chunk.clusters.data();
    const auto row_at = [&](std::size_t at) __attribute__((always_inline)) {
      Row row = {keys[at], format.atom ? atoms_[at] : 0};
      if (format.question) row.question = chunk.questions[at];
      if (format.time) row.time = times[at];
      row.deadline = format.deadline ? deadlines[at] : row.time;
      if (format.weight) row.weight = chunk.weights[at];
      if (format.baseline) row.baseline = chunk.baselines[at];
      if (format.marks) row.marks = chunk.marks[at];
      return row;
    };
    const bool tells_rows_apart = !clustered && slicer_.deals_rows();
    // Shelving would only part the runs again.
    const bool makes_runs = !tells_rows_apart && !slicer_.has_periods();
    const RowFormat rest = format.without_cluster();
    for (std::size_t at = 0, end = 1, size = chunk.keys.size(); at < size; at = end++) {
      if (!is_resolved(keys[at])) continue;
      while (makes_runs && end < size && is_resolved(keys[end]) &&
             (clustered ? clusters[end] == clusters[at] : end - at < kIndependentRun))
        ++end;
      const std::uint64_t cluster =
          clustered          ? clusters[at]
          : tells_rows_apart ? hash_of(row_at(at))
                             : scrambled((independent_rows_ += end - at) / kIndependentRun);
      if (end == at + 1) {
        Row row = row_at(at);
        row.cluster = cluster;
        store.add(bucket_of(cluster), row, format);
        continue;
      }
      const auto write = [&](std::size_t first, std::size_t count, std::uint32_t * words)
          __attribute__((always_inline)) {
        if (rest.words() == 1) return void(std::copy_n(keys + at + first, count, words));
        for (std::size_t row = 0; row < count; ++row)
          rest.write(row_at(at + first + row), words + row * rest.words());
      };
      store.add_run(bucket_of(cluster), cluster, end - at, format, write);
    }
  }

  StoredRows& rows_;
  slicing::Slicer& slicer_;
  const runtime::Budget& budget_;
  int worker_;
  RowStore::Writer& page_writer_ = rows_.by_page.writer(worker_);
  KeyCounter counter_;
  bool counting_ = true;
  std::vector<AtomId> atoms_;
  std::vector<Ledger> ledgers_;
  ClassSums class_sums_{rows_.class_sums.has_temperatures()};
  TimeSamples times_ = empty_samples();
  std::uint64_t independent_rows_ = 0;
  std::vector<std::uint64_t> unresolved_in_page_;
};

/// Each thread, and each rank, has counted its own rows.
void merge_counted(std::vector<CountedKey>& counted) {
  const auto identity = [](const CountedKey& own) {
    return std::uint64_t{own.key} << 32 | own.atom;
  };
  std::ranges::sort(counted, {}, identity);
  std::size_t kept = 0;
  for (const CountedKey own : counted) {
    if (kept > 0 && identity(counted[kept - 1]) == identity(own)) {
      counted[kept - 1].count += own.count;
    } else {
      counted[kept++] = own;
    }
  }
  counted.resize(kept);
}

std::uint64_t most_ticks(const StoredRows& rows, runtime::Team& team) {
  std::uint64_t most = 0;
  for (std::size_t at = 0; at < rows.counted.size(); ++at) {
    most += at == 0 || tick_of(rows.counted[at].key) != tick_of(rows.counted[at - 1].key) ? 1 : 0;
  }
  for (std::size_t page = 0; page < kPages; ++page) most += rows.by_page.rows(page);
  team.sum({&most, 1});
  return most;
}

/// Questions are counted by some bits of their hash, so a few may count as one.
std::uint64_t most_rows_in_question(const RowStore& store, const Host& host) {
  constexpr std::uint64_t kFewRows = 1 << 14, kCounts = 1 << 12;
  std::vector<std::uint64_t> most(kBuckets);
  runtime::parallel_for(kBuckets, host.budget.threads, [&](std::size_t bucket, int) {
    if ((most[bucket] = store.rows(bucket)) <= kFewRows) return;
    std::vector<std::uint64_t> counts(kCounts);
    store.read(bucket, {}, [&](RowStore::Words words) {
      kernels::for_each_row(words, store.format(),
                            [&](const Row& row) { ++counts[row.question % kCounts]; });
    });
    most[bucket] = std::ranges::max(counts);
  });
  return std::ranges::max(host.team.gather_values(std::ranges::max(most)));
}

/// Shelves are by period, or else by group if the slices will take many batches. Neighbours share
/// one if there are more of them than shelves.
void shelve(StoredRows& rows, int threads) {
  constexpr std::uint64_t kCellsOfContinuousSlice = 1000, kCellsOfManyBatches = 40'000;
  const std::vector<slicing::Slice>& slices = rows.catalog.slices;
  const auto part_of = slices.back().all_periods ? &slicing::Slice::period : &slicing::Slice::group;
  std::vector<std::uint32_t> part_of_atom(rows.catalog.atoms), slices_of_atom(rows.catalog.atoms);
  std::uint32_t parts = 0;
  for (std::size_t at = 0; at < slices.size(); ++at) {
    parts += at > 0 && slices[at].*part_of != slices[at - 1].*part_of ? 1 : 0;
    for (const AtomId atom : slices[at].atoms) {
      part_of_atom[atom] = parts;
      rows.most_slices_of_atom = std::max(rows.most_slices_of_atom, ++slices_of_atom[atom]);
    }
  }
  for (const std::uint32_t part : part_of_atom)
    rows.shelf_of_atom.push_back(std::uint64_t{part} * kShelves / (parts + 1));
  const std::uint64_t cells = slices.size() * std::min(rows.most_ticks, kCellsOfContinuousSlice);
  rows.has_shelves = parts > 1 && (slices.back().all_periods || cells > kCellsOfManyBatches);
  if (!rows.has_shelves) return;
  rows.by_page.shelve(rows.shelf_of_atom, threads);
  rows.by_cluster.shelve(rows.shelf_of_atom, threads);
}

}  // namespace

std::span<const CountedKey> StoredRows::counted_in(kernels::IndexRange pages) const {
  const auto from = [&](std::uint32_t page) {
    return std::ranges::lower_bound(counted, page, {},
                                    [](const CountedKey& own) { return page_of(own.key); });
  };
  return {from(pages.first), from(pages.end())};
}

Ledger StoredRows::ledger_of(const slicing::Slice& slice) const {
  Ledger ledger;
  for (const AtomId atom : slice.atoms) ledger += ledgers[atom];
  return ledger;
}

kernels::MassScale StoredRows::scale_of(const slicing::Slice& slice) const {
  return weighted() ? weight_bounds.scale_of(slice.atoms, ledger_of(slice).forecasts)
                    : kernels::MassScale();
}

StoredRows read_rows(input::Archive& archive, slicing::Slicer& slicer, const Host& host,
                     const std::function<void()>& meanwhile) {
  const runtime::Budget& budget = host.budget;
  StoredRows rows;
  rows.clustered = slicer.makes_clusters() || !archive.cluster_column().empty();
  rows.unresolved_in_page.resize(kPages);
  rows.class_sums = ClassSums(slicer.tries_temperatures());
  const RowFormat format = slicer.row_format(rows.clustered);
  const std::uint64_t page_memory =
      !format.cluster ? budget.rows : budget.rows / (format.weight ? 3 : 8);
  rows.by_page = RowStore({.atom = format.atom, .weight = format.weight}, budget.threads,
                          page_memory, host.spill_folder);
  rows.by_cluster = RowStore(format, budget.threads, budget.rows - page_memory, host.spill_folder);

  slicer.limit_memory(budget.catalog_room(), budget.threads);
  std::vector<std::unique_ptr<Intake>> intakes(budget.threads);
  input::ReadOptions options = host.read_options();
  options.progress = [&](double done) {
    meanwhile();
    host.reporter.progress(done);
  };
  rows.report = archive.read(options, [&](input::RowChunk& chunk, int worker) {
    auto& intake = intakes[worker];
    if (!intake) intake = std::make_unique<Intake>(rows, slicer, worker, budget);
    intake->take(chunk);
  });
  TimeSamples times = empty_samples();
  for (auto& intake : intakes) {
    if (intake) std::exchange(intake, nullptr)->hand_over(times);
  }

  if (host.team.size() > 1) {
    host.reporter.phase("exchange");
    rows.report = archive.merge(host.team.gather(rows.report.partial));
    exchange_rows(rows, slicer, host);
    for (TimeSample& sample : times) {
      const std::vector<TimeRange> ranges = host.team.gather_values(sample.range());
      const auto samples = host.team.gather_values(sample.clusters());
      for (std::size_t rank = 0; rank < ranges.size(); ++rank)
        sample.add(samples[rank], ranges[rank]);
    }
  }
  rows.time_sample = times[0].clusters();
  rows.time_range = times[0].range();
  rows.open_time_sample = times[1].clusters();
  merge_counted(rows.counted);
  rows.most_ticks = most_ticks(rows, host.team);
  rows.catalog = slicer.catalog();
  rows.ledgers.resize(rows.catalog.atoms);
  if (format.weight) rows.weight_bounds = WeightBounds(rows.by_page, rows.catalog.atoms, host);
  if (rows.catalog.sides.size() > 1)
    rows.most_rows_in_question = most_rows_in_question(rows.by_cluster, host);
  shelve(rows, budget.threads);
  return rows;
}

}  // namespace calsweep::engine
