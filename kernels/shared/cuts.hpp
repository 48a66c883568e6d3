// Where sorted tallies are cut into segments, so that every rule and statistic can be read from
// them.
#pragma once

#include <cstdint>

#include "kernels/shared/counters.hpp"
#include "kernels/shared/hull.hpp"
#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

/// The quantile edge j / k.
struct QuantileEdge {
  std::uint32_t j, k;

  /// Its zero-based rank among n resolved forecasts.
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t rank(std::uint64_t n, bool left_closed) const {
    return ((n - 1) * j + (left_closed ? k - 1 : 0)) / k;
  }
};

/// What a batch's rules need, where the device can read it.
struct CutPlan {
  const Tick* ticks = nullptr;  ///< A segment starts at each of these, which rise.
  std::uint32_t tick_count = 0;
  const QuantileEdge* quantiles[2] = {};  ///< Rising: of right-closed rules, and of left-closed.
  std::uint32_t quantile_counts[2] = {};
  /// A slice with no more distinct probabilities than this is cut at every one.
  std::uint32_t most_single_ticks = 0;
  bool isotonic_edges = false;
  /// [page][slice]: the resolved forecasts in earlier pages. There is a page more than the axis
  /// has.
  const std::uint64_t* resolved_before = nullptr;
  std::uint32_t slices = 0;
};

/// A position is a slice's number in its batch, and then a tick counted from the first page's
/// start.
struct Positions {
  Tick first_tick;
  int tick_bits;

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t slice(std::uint64_t position) const {
    return static_cast<std::uint32_t>(position >> tick_bits);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE Tick page_start(std::uint64_t position) const {
    return first_tick + (static_cast<Tick>(position) & ((1U << tick_bits) - kPageTicks));
  }
};

/// A thread for each slice and page. It marks the tallies that start a segment.
template <class Position>
struct ChooseCuts {
  CutPlan plan;
  Positions format;
  const Position* positions;
  const Tally* tallies;
  const Tally* masses;
  std::uint32_t size;
  const std::uint32_t* page_firsts;  ///< The first tally of each slice and page.
  std::uint32_t page_count;
  HullPoint* hull_points;
  std::uint64_t* distinct_seen;  ///< For each slice.
  std::uint8_t* starts;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const std::uint32_t first = page_firsts[thread];
    const IndexRange page = {first,
                             (thread + 1 < page_count ? page_firsts[thread + 1] : size) - first};
    starts[first] = 1;
    const bool cut_everywhere = cut_single_ticks(page);
    if (page.size == 1) return;
    cut_at_ticks(page);
    if (cut_everywhere) return;
    cut_isotonic_blocks(page, hull_points + hull_room(first, thread));
    cut_at_ranks(page, false);
    cut_at_ranks(page, true);
  }

 private:
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t resolved(std::uint32_t at) const {
    return tallies[at].no + tallies[at].yes;
  }

  CALSWEEP_HOST_DEVICE void cut_around(std::uint32_t at, IndexRange page) const {
    starts[at] = 1;
    if (at + 1 < page.end()) starts[at + 1] = 1;
  }

  /// Cuts around each resolved tick for as long as the slice may turn out to have few.
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool cut_single_ticks(IndexRange page) const {
    std::uint64_t distinct = 0;
    for (std::uint32_t at = page.first; at < page.end() && distinct <= plan.most_single_ticks;
         ++at) {
      distinct += resolved(at) > 0 ? 1 : 0;
    }
    std::uint64_t& seen = distinct_seen[format.slice(positions[page.first])];
    if (fetch_add(seen, distinct) + distinct > plan.most_single_ticks) return false;
    for (std::uint32_t at = page.first; at < page.end(); ++at) {
      if (resolved(at) > 0) cut_around(at, page);
    }
    return true;
  }

  CALSWEEP_HOST_DEVICE void cut_at_ticks(IndexRange page) const {
    const Tick page_start = format.page_start(positions[page.first]);
    for (std::uint32_t cut = first_not(
             {0, plan.tick_count}, [&](std::uint32_t at) { return plan.ticks[at] < page_start; });
         cut < plan.tick_count; ++cut) {
      const std::uint32_t start = first_not(page, [&](std::uint32_t at) {
        return positions[at] % kPageTicks < plan.ticks[cut] - page_start;
      });
      if (start == page.end()) return;
      starts[start] = 1;
    }
  }

  /// The whole slice's isotonic blocks are unions of its pages' blocks. An isotonic edge is the
  /// nearest resolved tick on one side of a block's end.
  CALSWEEP_HOST_DEVICE void cut_isotonic_blocks(IndexRange page, HullPoint* room) const {
    const Hull hull = lower_hull(masses + page.first, page.size, room);
    for (std::uint32_t corner = 0; corner <= hull.size; ++corner) {
      const std::uint32_t start =
          corner < hull.size ? page.first + hull.corners[corner].index : page.end();
      if (start < page.end()) starts[start] = 1;
      if (!plan.isotonic_edges) continue;
      std::uint32_t before = start;
      std::uint32_t after = start;
      while (before > page.first && resolved(before - 1) == 0) --before;
      while (after < page.end() && resolved(after) == 0) ++after;
      if (before > page.first) cut_around(before - 1, page);
      if (after < page.end()) cut_around(after, page);
    }
  }

  CALSWEEP_HOST_DEVICE void cut_at_ranks(IndexRange page, bool left_closed) const {
    const Position position = positions[page.first];
    const auto resolved_before = [&](std::size_t number) {
      return plan.resolved_before[number * plan.slices + format.slice(position)];
    };
    const std::uint32_t number = format.page_start(position) / kPageTicks;
    const std::uint64_t in_slice = resolved_before(kPages);
    const std::uint64_t through = resolved_before(number + 1);
    std::uint64_t passed = resolved_before(number);
    if (passed == through) return;
    const QuantileEdge* edges = left_closed ? plan.quantiles[1] : plan.quantiles[0];
    const std::uint32_t count = left_closed ? plan.quantile_counts[1] : plan.quantile_counts[0];
    const auto rank_of = [&](std::uint32_t edge) {
      return edges[edge].rank(in_slice, left_closed);
    };
    std::uint32_t next = page.first;
    for (std::uint32_t edge =
             first_not({0, count}, [&](std::uint32_t at) { return rank_of(at) < passed; });
         edge < count && rank_of(edge) < through; ++edge) {
      for (const std::uint64_t rank = rank_of(edge); passed <= rank;) passed += resolved(next++);
      cut_around(next - 1, page);
    }
  }
};

}  // namespace calsweep::kernels
