#include "analyses/recalibration/cluster_scan.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <tuple>

#include "calsweep/error.hpp"
#include "kernels/shared/random.hpp"
#include "runtime/parallel.hpp"

namespace calsweep::analyses {
namespace {

constexpr std::uint64_t kLastCluster = std::numeric_limits<std::uint64_t>::max();

std::uint64_t mixed(std::uint64_t first, std::uint64_t second) {
  return kernels::philox(first, second, 0, 0).low;
}

auto identity_of(const EqualRows& rows) { return std::tie(rows.cluster, rows.key, rows.atom); }

/// Compares as later than every time if there is none.
input::Time earlier(input::Time first, input::Time second) {
  return first == input::kNoTime || (second != input::kNoTime && second < first) ? second : first;
}

/// In place: splits at medians until every thread has a part.
void sort_rows(std::span<EqualRows> rows, int threads) {
  const auto before = [](const auto& a, const auto& b) { return identity_of(a) < identity_of(b); };
  std::vector<std::span<EqualRows>> parts = {rows};
  while (std::ssize(parts) < threads && parts[0].size() > 1 << 16) {
    std::vector<std::span<EqualRows>> halves(2 * parts.size());
    runtime::parallel_for(parts.size(), threads, [&](std::size_t part, int) {
      const std::size_t half = parts[part].size() / 2;
      std::ranges::nth_element(parts[part], parts[part].begin() + static_cast<long>(half), before);
      halves[2 * part] = parts[part].first(half);
      halves[2 * part + 1] = parts[part].subspan(half);
    });
    parts = std::move(halves);
  }
  runtime::parallel_for(parts.size(), threads,
                        [&](std::size_t part, int) { std::ranges::sort(parts[part], before); });
}

}  // namespace

Tick coarse_tick(Tick tick) {
  const Tick distance = std::min(tick, kTicksInOne - tick);
  Tick step = 1;
  while (distance >= 10'000 * step) step *= 10;
  const Tick rounded = (distance + step / 2) / step * step;
  return tick == distance ? rounded : kTicksInOne - rounded;
}

ClusterScan::ClusterScan(input::Archive& archive, slicing::Slicer& slicer,
                         std::optional<std::size_t> time_column, input::ReadOptions options,
                         std::size_t bytes)
    : archive_(archive),
      slicer_(slicer),
      time_column_(time_column),
      options_(std::move(options)),
      independent_(archive.cluster_column().empty() && !slicer.makes_clusters()) {
  held_.reserve(std::max<std::size_t>(
      64, std::min<std::size_t>(bytes / sizeof(EqualRows), 2 * archive.expected_rows() + 4096)));
  read_from(0);
  catalog_ = slicer.catalog();
  atom_signatures_.resize(catalog_.atoms);
  for (std::size_t slice = 0; slice < catalog_.slices.size(); ++slice) {
    for (const slicing::AtomId atom : catalog_.slices[slice].atoms) {
      atom_signatures_[atom] = mixed(atom_signatures_[atom], slice);
    }
  }
}

void ClusterScan::collapse() {
  sort_rows(held_, options_.threads);
  std::size_t kept = 0;
  for (const EqualRows& rows : held_) {
    if (kept > 0 && identity_of(held_[kept - 1]) == identity_of(rows)) {
      held_[kept - 1].count += rows.count;
      held_[kept - 1].time = earlier(held_[kept - 1].time, rows.time);
    } else {
      held_[kept++] = rows;
    }
  }
  held_.resize(kept);
}

/// Gives up the last clusters until a quarter of the memory is free.
void ClusterScan::make_room() {
  collapse();
  const std::size_t allowed = held_.capacity() / 4 * 3;
  if (held_.size() <= allowed) return;
  const std::uint64_t given_up = held_[allowed].cluster;
  if (given_up == held_.front().cluster) {
    throw MachineError("One cluster is too large to recalibrate in this memory. Raise --memory.");
  }
  last_ = given_up - 1;
  held_.erase(std::ranges::lower_bound(held_, given_up, {}, &EqualRows::cluster), held_.end());
}

void ClusterScan::read_from(std::uint64_t first_cluster) {
  first_ = first_cluster;
  last_ = kLastCluster;
  held_.clear();
  std::mutex mutex;
  archive_.read(options_, [&](input::RowChunk& chunk, int worker) {
    std::vector<slicing::AtomId> atoms;
    slicer_.classify(chunk, atoms, worker);
    const auto time_of = [&](std::size_t row) {
      return time_column_ ? chunk.times[*time_column_][row] : input::kNoTime;
    };
    chunk.clusters.resize(chunk.keys.size());
    for (std::size_t row = 0; row < chunk.keys.size(); ++row) {
      ForecastKey& key = chunk.keys[row];
      if (is_resolved(key)) key = forecast_key(coarse_tick(tick_of(key)), outcome_of(key));
      if (independent_) chunk.clusters[row] = mixed(key, time_of(row));
    }
    const std::scoped_lock lock(mutex);
    for (std::size_t row = 0; row < chunk.keys.size(); ++row) {
      if (held_.size() == held_.capacity()) make_room();
      const std::uint64_t cluster = chunk.clusters[row];
      if (!is_resolved(chunk.keys[row]) || cluster < first_ || cluster > last_) continue;
      held_.push_back({cluster, time_of(row), 1, chunk.keys[row], atoms.empty() ? 0 : atoms[row]});
    }
  });
  collapse();
}

void ClusterScan::visit_held(const std::function<void(const ScannedCluster&)>& visit) const {
  if (independent_) {
    // Equal rows are told apart by counting them.
    for (const EqualRows& rows : held_) {
      const std::uint64_t kind = mixed(rows.cluster, atom_signatures_[rows.atom]);
      EqualRows one = rows;
      one.count = 1;
      for (std::uint64_t row = 0; row < rows.count; ++row) visit({kind + row, one.time, {&one, 1}});
    }
    return;
  }
  for (std::size_t first = 0, end = 0; first < held_.size(); first = end) {
    input::Time time = input::kNoTime;
    for (; end < held_.size() && held_[end].cluster == held_[first].cluster; ++end) {
      time = earlier(time, held_[end].time);
    }
    visit({held_[first].cluster, time, std::span(held_).subspan(first, end - first)});
  }
}

void ClusterScan::for_each(const std::function<void(const ScannedCluster&)>& visit) {
  const std::uint64_t start = first_;
  const std::uint64_t end = last_;
  visit_held(visit);
  // What is held counts as done, and the reading goes round from its end to its start.
  for (std::uint64_t next = end + 1; next != start; next = last_ + 1) {
    read_from(next);
    if (next < start && last_ >= start) {
      last_ = start - 1;
      held_.erase(std::ranges::lower_bound(held_, start, {}, &EqualRows::cluster), held_.end());
    }
    visit_held(visit);
  }
}

}  // namespace calsweep::analyses
