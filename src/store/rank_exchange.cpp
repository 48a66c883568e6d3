#include "store/rank_exchange.hpp"

#include <algorithm>
#include <numeric>

namespace calsweep {
namespace {

/// Rows go out in rounds of bounded size, so that a huge bucket needs no huge message.
class RowExchange {
 public:
  RowExchange(const RowStore& from, std::span<const AtomId> new_atoms, Workspace& work)
      : from_(from),
        new_atoms_(new_atoms),
        work_(work),
        to_(from.words(), 1, from.memory(), work.spill_folder),
        outgoing_(work.team.size()) {}

  RowStore run() {
    const std::uint64_t round_bytes = std::min<std::uint64_t>(work_.budget.wave / 8, 4 << 20);
    for (std::size_t bucket = 0; bucket < kBuckets; ++bucket) {
      from_.read(bucket, [&](RowStore::Words words) {
        send(bucket, words);
        if (pending_bytes_ >= round_bytes) round(true);
      });
      work_.monitor.progress(static_cast<double>(bucket) / kBuckets);
    }
    while (round(false)) {
    }
    work_.spilled_bytes += to_.spilled_bytes();
    return std::move(to_);
  }

 private:
  void send(std::size_t bucket, RowStore::Words words) {
    if (!new_atoms_.empty()) {
      renumbered_.assign(words.begin(), words.end());
      for (std::size_t at = from_.words() - 1; at < words.size(); at += from_.words()) {
        renumbered_[at] = new_atoms_[words[at]];
      }
      words = renumbered_;
    }
    const int owner = work_.team.owner(bucket);
    if (owner == work_.team.rank()) return to_.writer(0).add_rows(bucket, words);
    const std::uint32_t header[2] = {static_cast<std::uint32_t>(bucket),
                                     static_cast<std::uint32_t>(words.size())};
    outgoing_[owner].append(reinterpret_cast<const char*>(header), sizeof header);
    outgoing_[owner].append(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    pending_bytes_ += words.size_bytes();
  }

  /// Returns whether any rank has more to send.
  bool round(bool more) {
    for (const Bytes& message : work_.team.exchange(outgoing_)) {
      RowStore::Words words(reinterpret_cast<const std::uint32_t*>(message.data()),
                            message.size() / sizeof(std::uint32_t));
      for (; !words.empty(); words = words.subspan(2 + words[1])) {
        to_.writer(0).add_rows(words[0], words.subspan(2, words[1]));
      }
    }
    for (Bytes& message : outgoing_) message.clear();
    pending_bytes_ = 0;
    std::uint64_t unfinished = more ? 1 : 0;
    work_.team.sum({&unfinished, 1});
    return unfinished > 0;
  }

  const RowStore& from_;
  std::span<const AtomId> new_atoms_;
  Workspace& work_;
  RowStore to_;
  std::vector<Bytes> outgoing_;
  std::uint64_t pending_bytes_ = 0;
  std::vector<std::uint32_t> renumbered_;
};

void exchange_counted(StoredRows& rows, std::span<const AtomId> new_atoms, Team& team) {
  std::vector<std::vector<CountedKey>> by_owner(team.size());
  for (std::size_t page = 0; page < kPages; ++page) {
    for (CountedKey counted : std::exchange(rows.counted[page], {})) {
      if (!new_atoms.empty()) counted.atom = new_atoms[counted.atom];
      by_owner[team.owner(page)].push_back(counted);
    }
  }
  std::vector<Bytes> messages;
  messages.reserve(by_owner.size());
  for (const auto& keys : by_owner) messages.push_back(pack(keys));
  for (const Bytes& message : team.exchange(messages)) {
    for (const CountedKey& counted : unpack<std::vector<CountedKey>>(message)) {
      rows.counted[tick_of(counted.key) / kPageTicks].push_back(counted);
    }
  }
  team.sum(rows.unresolved_keys);
  for (std::size_t page = 0; page < kPages; ++page) {
    if (team.owner(page) != team.rank()) rows.unresolved_keys[page] = 0;
  }
}

void sum_ledgers(StoredRows& rows, std::span<const AtomId> new_atoms, std::size_t atoms,
                 Team& team) {
  std::vector<Ledger> ledgers(atoms);
  for (std::size_t atom = 0; atom < rows.ledgers.size(); ++atom) {
    ledgers[new_atoms.empty() ? 0 : new_atoms[atom]] += rows.ledgers[atom];
  }
  team.sum_counters(ledgers);
  rows.ledgers = std::move(ledgers);
}

}  // namespace

void exchange_rows(StoredRows& rows, Slicer& slicer, Workspace& work) {
  std::vector<AtomId> new_atoms = slicer.merge(work.team.gather(slicer.serialized()));
  if (!rows.has_atoms) new_atoms.clear();
  sum_ledgers(rows, new_atoms, slicer.catalog().atoms, work.team);
  exchange_counted(rows, new_atoms, work.team);
  rows.keys = RowExchange(rows.keys, new_atoms, work).run();
  rows.clusters = RowExchange(rows.clusters, new_atoms, work).run();
}

}  // namespace calsweep
