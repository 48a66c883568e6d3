// From stored keys to profiles: each page is sorted, tallied, cut and summed by one thread.
#include <algorithm>
#include <atomic>
#include <numeric>

#include "engine/binning/profile.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::engine {
namespace {

constexpr std::uint32_t kKeysInPage = kernels::kPageTicks << kOutcomeBits;

class PagePass {
 public:
  PagePass(const StoredRows& rows, const SliceBatch& batch, const CutList& cuts, Workspace& work)
      : rows_(rows),
        batch_(batch),
        cuts_(cuts),
        work_(work),
        resolved_before_((kernels::kPages + 1) * batch.size()),
        distinct_seen_(batch.size()),
        key_buffers_(work.budget.threads),
        segments_(kernels::kPages) {}

  std::vector<Profile> run() {
    const int threads = work_.budget.threads;
    runtime::parallel_for(kernels::kPages, threads,
                          [&](std::size_t page, int) { count_resolved(page); });
    work_.team.sum(resolved_before_);
    for (std::size_t at = batch_.size(); at < resolved_before_.size(); ++at) {
      resolved_before_[at] += resolved_before_[at - batch_.size()];
    }
    runtime::parallel_for(kernels::kPages, threads, [&](std::size_t page, int worker) {
      if (rows_.counted[page].empty() && rows_.keys.rows(page) == 0) return;
      tally(page, worker);
      bin(page, *work_.sorters[worker]);
      work_.monitor.progress(static_cast<double>(page) / kernels::kPages);
    });
    if (work_.team.size() > 1) share_segments();
    return assemble();
  }

 private:
  /// Quantile edges are ranks in the whole slice, so each page must know how many come before.
  void count_resolved(std::size_t page) {
    std::uint64_t* counts = &resolved_before_[(page + 1) * batch_.size()];
    const auto add = [&](slicing::AtomId atom, std::uint64_t count) {
      for (const std::uint32_t slice : batch_.slices_of(atom)) counts[slice] += count;
    };
    for (const CountedKey& counted : rows_.counted[page]) {
      if (is_resolved(counted.key)) add(counted.atom, counted.count);
    }
    if (!rows_.has_atoms) return add(0, rows_.keys.rows(page) - rows_.unresolved_keys[page]);
    rows_.keys.read(page, [&](RowStore::Words words) {
      for (std::size_t at = 0; at < words.size(); at += 2) {
        add(words[at + 1], is_resolved(words[at]) ? 1 : 0);
      }
    });
  }

  void tally(std::size_t page, int worker) {
    kernels::Sorter& sorter = *work_.sorters[worker];
    sorter.clear_tallies();
    const std::size_t piece = work_.budget.piece_keys;
    std::vector<std::uint32_t>& keys = key_buffers_[worker];
    const auto flush = [&] {
      for (std::size_t first = 0; first < keys.size(); first += piece) {
        sorter.add_keys(std::span(keys).subspan(first, std::min(piece, keys.size() - first)));
      }
      keys.clear();
    };
    rows_.keys.read(page, [&](RowStore::Words words) {
      if (rows_.has_atoms) {
        for (std::size_t at = 0; at < words.size(); at += 2) {
          for (const std::uint32_t slice : batch_.slices_of(words[at + 1])) {
            keys.push_back(slice * kKeysInPage + words[at] % kKeysInPage);
          }
        }
      } else if (!batch_.slices_of(0).empty()) {
        const auto added = keys.insert(keys.end(), words.begin(), words.end());
        std::for_each(added, keys.end(), [](std::uint32_t& key) { key %= kKeysInPage; });
      }
      if (keys.size() >= piece) flush();
    });
    flush();

    std::vector<std::uint32_t> positions;
    std::vector<kernels::Tally> tallies;
    for (const CountedKey& counted : rows_.counted[page]) {
      const auto having = [&](Outcome outcome) {
        return outcome_of(counted.key) == outcome ? counted.count : 0;
      };
      for (const std::uint32_t slice : batch_.slices_of(counted.atom)) {
        positions.push_back(slice * kernels::kPageTicks +
                            tick_of(counted.key) % kernels::kPageTicks);
        tallies.push_back({having(Outcome::no), having(Outcome::yes), having(Outcome::unresolved)});
      }
      if (positions.size() < piece) continue;
      sorter.add_tallies(positions, tallies);
      positions.clear();
      tallies.clear();
    }
    sorter.add_tallies(positions, tallies);
  }

  void bin(std::size_t page, kernels::Sorter& sorter) {
    const auto [positions, tallies] = sorter.tallies();
    const auto page_start = static_cast<Tick>(page * kernels::kPageTicks);
    std::vector<std::uint32_t> cuts;
    for (std::size_t first = 0, size = 0; first < positions.size(); first += size) {
      const std::uint32_t slice = positions[first] / kernels::kPageTicks;
      const auto rest = positions.subspan(first);
      size = std::ranges::lower_bound(rest, (slice + 1) * kernels::kPageTicks) - rest.begin();
      const auto resolved_before = [&](std::size_t end) {
        return resolved_before_[end * batch_.size() + slice];
      };
      const PageTallies part = {
          rest.first(size),      tallies.subspan(first, size), page_start,
          resolved_before(page), resolved_before(page + 1),    resolved_before(kernels::kPages)};
      cuts.push_back(part.positions[0]);
      cuts_.add_cuts(part, cuts);
      cut_single_ticks(slice, part, cuts);
    }
    std::ranges::sort(cuts);
    sorter.bin(cuts, page_start, segments_[page]);
  }

  /// Cuts around each resolved tick for as long as the slice may turn out to have few.
  void cut_single_ticks(std::uint32_t slice, const PageTallies& part,
                        std::vector<std::uint32_t>& cuts) {
    const std::uint32_t most = cuts_.most_single_ticks();
    if (distinct_seen_[slice] > most) return;
    const std::size_t others = cuts.size();
    std::uint32_t distinct = 0;
    for (std::size_t at = 0; at < part.tallies.size() && distinct <= most; ++at) {
      if (part.tallies[at].no + part.tallies[at].yes == 0) continue;
      ++distinct;
      cuts.insert(cuts.end(), {part.positions[at], part.positions[at] + 1});
    }
    if ((distinct_seen_[slice] += distinct) > most) cuts.resize(others);
  }

  void share_segments() {
    auto shares = work_.team.gather_values(segments_);
    for (std::size_t page = 0; page < kernels::kPages; ++page) {
      segments_[page] = std::move(shares[work_.team.owner(page)][page]);
    }
  }

  std::vector<Profile> assemble() {
    std::vector<Profile> profiles(batch_.size());
    runtime::parallel_for(batch_.size(), work_.budget.threads, [&](std::size_t slice, int) {
      std::vector<kernels::Segment> segments;
      for (const auto& page : segments_) {
        segments.insert(segments.end(),
                        std::ranges::lower_bound(page, slice, {}, &kernels::Segment::slice),
                        std::ranges::upper_bound(page, slice, {}, &kernels::Segment::slice));
      }
      Ledger ledger;
      for (const slicing::AtomId atom : batch_[slice].atoms) ledger += rows_.ledgers[atom];
      profiles[slice] = Profile(std::move(segments), ledger);
    });
    return profiles;
  }

  const StoredRows& rows_;
  const SliceBatch& batch_;
  const CutList& cuts_;
  Workspace& work_;
  std::vector<std::uint64_t> resolved_before_;  ///< [page][slice]
  std::vector<std::atomic<std::uint32_t>> distinct_seen_;
  std::vector<std::vector<std::uint32_t>> key_buffers_;
  std::vector<std::vector<kernels::Segment>> segments_;
};

}  // namespace

std::vector<Profile> build_profiles(const StoredRows& rows, const SliceBatch& batch,
                                    const CutList& cuts, Workspace& work) {
  return PagePass(rows, batch, cuts, work).run();
}

}  // namespace calsweep::engine
