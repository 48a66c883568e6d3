#include "engine/store/rank_exchange.hpp"

#include <algorithm>
#include <utility>

namespace calsweep::engine {
namespace {

/// Rows go out in rounds of bounded size, and those that come in take their room.
class RowExchange {
 public:
  RowExchange(RowStore& store, std::span<const AtomId> new_atoms,
              const slicing::NewMarks& new_marks, const Host& host)
      : store_(store),
        new_atoms_(new_atoms),
        new_marks_(new_marks),
        team_(host.team),
        reporter_(host.reporter),
        // At worst every rank sends its whole round to one.
        round_bytes_(std::min<std::uint64_t>(host.budget.wave / 2 / team_.size(), 2 << 20)),
        outgoing_(team_.size()) {}

  void run() {
    for (std::size_t bucket = 0; bucket < kBuckets && renumbers(); ++bucket) {
      if (team_.owner(bucket) != team_.rank()) continue;
      store_.drain(bucket,
                   [&](Words words) { store_.writer(0).add_rows(bucket, renumber(words)); });
      reporter_.progress(0);
    }
    for (std::size_t step = 0; step < kBuckets; ++step) {
      // Each rank starts at another bucket, or all would send to the same owner at once.
      const std::size_t bucket = (step + team_.rank()) % kBuckets;
      if (team_.owner(bucket) == team_.rank()) continue;
      store_.drain(bucket, [&](Words words) { send(bucket, renumber(words)); });
      reporter_.progress(static_cast<double>(step) / kBuckets);
    }
    while (round(false)) reporter_.progress(1);
  }

 private:
  using Words = RowStore::Words;

  [[nodiscard]] bool renumbers() const { return store_.format().atom || store_.format().marks; }

  Words renumber(Words words) {
    if (!renumbers()) return words;
    const RowFormat format = store_.format();
    const RowFormat rest = format.without_cluster();
    renumbered_.assign(words.begin(), words.end());
    kernels::for_each_run(words, format, [&](kernels::RowRun run) {
      std::uint32_t* own = &renumbered_[run.rows - words.data()];
      for (std::uint32_t at = 0; at < run.size; ++at, own += rest.words()) {
        Row row = rest.read(own);
        if (format.atom) row.atom = new_atoms_[row.atom];
        if (format.marks) row.marks = new_marks_(row.marks);
        rest.write(row, own);
      }
    });
    return renumbered_;
  }

  void send(std::size_t bucket, Words words) {
    const std::uint32_t header[2] = {static_cast<std::uint32_t>(bucket),
                                     static_cast<std::uint32_t>(words.size())};
    runtime::Bytes& message = outgoing_[team_.owner(bucket)];
    message.append(reinterpret_cast<const char*>(header), sizeof header);
    message.append(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    if ((pending_bytes_ += words.size_bytes()) >= round_bytes_) round(true);
  }

  /// Returns whether any rank has more to send.
  bool round(bool more) {
    outgoing_ = team_.exchange(std::move(outgoing_));
    for (runtime::Bytes& message : outgoing_) {
      Words words(reinterpret_cast<const std::uint32_t*>(message.data()),
                  message.size() / sizeof(std::uint32_t));
      for (; !words.empty(); words = words.subspan(2 + words[1])) {
        store_.writer(0).add_rows(words[0], words.subspan(2, words[1]));
      }
      message.clear();
    }
    pending_bytes_ = 0;
    std::uint64_t unfinished = more ? 1 : 0;
    team_.sum({&unfinished, 1});
    return unfinished > 0;
  }

  RowStore& store_;
  std::span<const AtomId> new_atoms_;
  const slicing::NewMarks& new_marks_;
  runtime::Team& team_;
  runtime::Reporter& reporter_;
  std::uint64_t round_bytes_;
  std::vector<runtime::Bytes> outgoing_;
  std::uint64_t pending_bytes_ = 0;
  std::vector<std::uint32_t> renumbered_;
};

void exchange_counted(StoredRows& rows, std::span<const AtomId> new_atoms, runtime::Team& team) {
  std::vector<std::vector<CountedKey>> by_owner(team.size());
  for (CountedKey counted : std::exchange(rows.counted, {})) {
    if (!new_atoms.empty()) counted.atom = new_atoms[counted.atom];
    by_owner[team.owner(tick_of(counted.key) / kernels::kPageTicks)].push_back(counted);
  }
  std::vector<runtime::Bytes> messages;
  messages.reserve(by_owner.size());
  for (const auto& keys : by_owner) messages.push_back(runtime::pack(keys));
  for (const runtime::Bytes& message : team.exchange(std::move(messages))) {
    const auto counted = runtime::unpack<std::vector<CountedKey>>(message);
    rows.counted.insert(rows.counted.end(), counted.begin(), counted.end());
  }
  team.sum(rows.unresolved_in_page);
  for (std::size_t page = 0; page < kernels::kPages; ++page) {
    if (team.owner(page) != team.rank()) rows.unresolved_in_page[page] = 0;
  }
}

void sum_ledgers(StoredRows& rows, std::span<const AtomId> new_atoms, std::size_t atoms,
                 runtime::Team& team) {
  std::vector<Ledger> ledgers(atoms);
  for (std::size_t atom = 0; atom < rows.ledgers.size(); ++atom) {
    ledgers[new_atoms.empty() ? 0 : new_atoms[atom]] += rows.ledgers[atom];
  }
  team.sum_counters(ledgers);
  rows.ledgers = std::move(ledgers);
}

void sum_classes(ClassSums& sums, std::span<const AtomId> new_atoms, runtime::Team& team) {
  ClassSums own(sums.has_temperatures());
  own.add(std::exchange(sums, ClassSums(sums.has_temperatures())), new_atoms);
  for (const ClassSums& of_rank : team.gather_values(own)) sums.add(of_rank);
}

}  // namespace

void exchange_rows(StoredRows& rows, slicing::Slicer& slicer, const Host& host) {
  std::vector<AtomId> new_atoms = slicer.merge(host.team.gather_values(slicer.seen()));
  if (!slicer.divides_rows()) new_atoms.clear();
  sum_ledgers(rows, new_atoms, slicer.catalog().atoms, host.team);
  sum_classes(rows.class_sums, new_atoms, host.team);
  exchange_counted(rows, new_atoms, host.team);
  slicing::SearchMarks& marks = slicer.search_marks();
  const slicing::NewMarks new_marks = marks.merge(host.team.gather_values(marks.values().labels));
  RowExchange(rows.by_page, new_atoms, new_marks, host).run();
  RowExchange(rows.by_cluster, new_atoms, new_marks, host).run();
}

}  // namespace calsweep::engine
