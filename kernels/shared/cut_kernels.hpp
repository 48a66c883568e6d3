// The kernels that choose where tallies are cut into segments. A cut too many does no harm, since
// segments join exactly.
#pragma once

#include "kernels/shared/counters.hpp"
#include "kernels/shared/cuts.hpp"
#include "kernels/shared/hull.hpp"
#include "kernels/shared/tallies.hpp"

namespace calsweep::kernels {

/// A strip is as many neighbouring tallies, of one slice and page, as one thread walks.
template <class Position>
struct Strips {
  Tallies<Position> tallies;
  const std::uint32_t* firsts;
  std::uint32_t count;
  /// The strips by rising size. Threads take them in this order, so that a warp's lanes end
  /// together.
  std::uint64_t* by_size;
  /// These three are by strip.
  std::uint32_t* leaders;           ///< The first strip of the same slice and page.
  std::uint64_t* resolved_through;  ///< The resolved rows in it and in all strips before it.
  Hull* hulls;                      ///< A leader's grows into the hull of its whole page.

  [[nodiscard]] CALSWEEP_HOST_DEVICE IndexRange operator[](std::uint32_t strip) const {
    return {firsts[strip], (strip + 1 < count ? firsts[strip + 1] : tallies.size) - firsts[strip]};
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t resolved_before(std::uint32_t strip) const {
    return strip > 0 ? resolved_through[strip - 1] : 0;
  }
};

/// A tally's mark says whether there is a cut before it, and whether there is one after it. So a
/// thread marks only its own tallies.
enum CutMark : std::uint8_t { kCutBefore = 1, kCutAfter = 2, kCutAround = kCutBefore | kCutAfter };

struct StartsSegment {
  const std::uint8_t* marks;

  CALSWEEP_HOST_DEVICE bool operator()(std::uint32_t at) const {
    return at == 0 || ((marks[at] & kCutBefore) | (marks[at - 1] & kCutAfter)) != 0;
  }
};

/// A thread for each strip. It finds the strip's leader and its own resolved rows, and writes the
/// key by which `by_size` is sorted.
template <class Position>
struct MeasureStrips {
  static constexpr int kSizeBits = 6;

  Strips<Position> strips;
  std::uint64_t* sizes;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t strip) const {
    const Tallies<Position>& tallies = strips.tallies;
    const IndexRange own = strips[strip];
    const Position page = tallies.slice_and_page(own.first);
    strips.leaders[strip] = first_not({0, strip}, [&](std::uint32_t other) {
      return tallies.slice_and_page(strips.firsts[other]) < page;
    });
    std::uint64_t resolved = 0;
    for (std::uint32_t at = own.first; at < own.end(); ++at) resolved += tallies.resolved_rows(at);
    strips.resolved_through[strip] = resolved;
    constexpr std::uint32_t kMostSize = (1U << kSizeBits) - 1;
    sizes[strip] = own.size < kMostSize ? own.size : kMostSize;
    strips.by_size[strip] = strip;
  }
};

/// A thread for each strip. It finds the strip's own hull, and marks the cuts that the rules ask
/// for.
template <class Position>
struct CutStrips {
  CutPlan plan;
  Strips<Position> strips;
  HullPoint* hull_points;
  std::uint64_t* distinct_seen;  ///< For each slice, the resolved ticks that have been met.
  std::uint8_t* marks;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const auto strip = static_cast<std::uint32_t>(strips.by_size[thread]);
    const IndexRange own = strips[strip];
    strips.hulls[strip] = lower_hull(strips.tallies.masses + own.first, own.size,
                                     hull_points + hull_room(own.first, strip));
    const bool starts_page = strips.leaders[strip] == strip;
    cut_at_ticks(own, starts_page, plan.ticks, plan.tick_count);
    if (plan.own_ticks != nullptr) {
      const IndexRange ticks = plan.own_tick_ranges[strips.tallies.slice(own.first)];
      cut_at_ticks(own, starts_page, plan.own_ticks + ticks.first, ticks.size);
    }
    if (cut_single_ticks(own)) return;
    cut_at_ranks(strip, false);
    cut_at_ranks(strip, true);
  }

 private:
  /// Each turn finds the next tick, and then the first tally from there on.
  CALSWEEP_HOST_DEVICE void cut_at_ticks(IndexRange strip, bool starts_page, const Tick* ticks,
                                         std::uint32_t count) const {
    const Tallies<Position>& tallies = strips.tallies;
    if (starts_page) marks[strip.first] |= kCutBefore;
    const auto first_after = [&](IndexRange cuts, std::uint32_t tally) {
      const Tick tick = tallies.tick(tally);
      return first_not(cuts, [&](std::uint32_t at) { return ticks[at] <= tick; });
    };
    std::uint32_t passed = starts_page ? strip.first : strip.first - 1;
    if (passed + 1 == strip.end()) return;
    const std::uint32_t end = first_after({0, count}, strip.end() - 1);
    for (std::uint32_t cut = first_after({0, count}, passed); cut < end;
         cut = first_after({cut + 1, end - cut - 1}, passed)) {
      passed = first_not({passed + 1, strip.end() - passed - 1},
                         [&](std::uint32_t at) { return tallies.tick(at) < ticks[cut]; });
      marks[passed] |= kCutBefore;
    }
  }

  /// Cuts around each resolved tick, and returns true, for as long as the slice may turn out to
  /// have few.
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool cut_single_ticks(IndexRange strip) const {
    const Tallies<Position>& tallies = strips.tallies;
    std::uint64_t distinct = 0;
    for (std::uint32_t at = strip.first; at < strip.end() && distinct <= plan.most_single_ticks;
         ++at) {
      distinct += tallies.resolved_rows(at) > 0 ? 1 : 0;
    }
    std::uint64_t& seen = distinct_seen[tallies.slice(strip.first)];
    if (fetch_add(seen, distinct) + distinct > plan.most_single_ticks) return false;
    for (std::uint32_t at = strip.first; at < strip.end(); ++at) {
      if (tallies.resolved_rows(at) > 0) marks[at] = kCutAround;
    }
    return true;
  }

  /// Cuts around each tally that holds the rank of a quantile edge.
  CALSWEEP_HOST_DEVICE void cut_at_ranks(std::uint32_t strip, bool left_closed) const {
    const Tallies<Position>& tallies = strips.tallies;
    const std::uint64_t own = strips.resolved_through[strip] - strips.resolved_before(strip);
    const QuantileEdge* edges = left_closed ? plan.quantiles[1] : plan.quantiles[0];
    const std::uint32_t count = left_closed ? plan.quantile_counts[1] : plan.quantile_counts[0];
    if (own == 0 || count == 0) return;
    std::uint32_t next = strips.firsts[strip];
    const std::uint32_t slice = tallies.slice(next);
    const auto before_page = [&](std::size_t page) {
      return plan.resolved_before[page * plan.slices + slice];
    };
    const std::uint64_t in_slice = before_page(kPages);
    std::uint64_t passed = before_page(tallies.tick(next) / kPageTicks) +
                           strips.resolved_before(strip) -
                           strips.resolved_before(strips.leaders[strip]);
    const std::uint64_t through = passed + own;
    const auto rank_of = [&](std::uint32_t edge) {
      return edges[edge].rank(in_slice, left_closed);
    };
    for (std::uint32_t edge =
             first_not({0, count}, [&](std::uint32_t at) { return rank_of(at) < passed; });
         edge < count && rank_of(edge) < through; ++edge) {
      for (const std::uint64_t rank = rank_of(edge); passed <= rank;) {
        passed += tallies.resolved_rows(next++);
      }
      marks[next - 1] = kCutAround;
    }
  }
};

/// One level of a tree. A thread takes kGroups neighbouring groups of `group` strips, and joins
/// the hulls of a page that lies across their ends. Within any group, the hull of a page's strips
/// belongs to the first of them.
struct JoinHulls {
  static constexpr std::uint32_t kGroups = 8;

  const std::uint32_t* leaders;
  Hull* hulls;
  std::uint32_t strips;
  std::uint64_t group;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t thread) const {
    const std::uint64_t first = thread * group * kGroups;
    for (std::uint64_t next = first + group; next < first + group * kGroups && next < strips;
         next += group) {
      if (leaders[next] == next) continue;
      hulls[leaders[next] > first ? leaders[next] : first].append(hulls[next]);
    }
  }
};

/// A thread for each strip, of which the leaders mark the few corners of their pages' hulls. That
/// is enough, since a slice's isotonic blocks are unions of its pages' blocks.
template <class Position>
struct MarkIsotonicCuts {
  Strips<Position> strips;
  /// Whether a rule has an edge at the nearest resolved tick on one side of a block's end.
  bool isotonic_edges;
  std::uint8_t* marks;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t strip) const {
    if (strips.leaders[strip] != strip) return;
    const Hull hull = strips.hulls[strip];
    const IndexRange page = {strips.firsts[strip], hull.corners[hull.size - 1].index};
    for (std::uint32_t corner = 0; corner < hull.size; ++corner) {
      const std::uint32_t start = page.first + hull.corners[corner].index;
      if (start < page.end()) marks[start] |= kCutBefore;
      if (!isotonic_edges) continue;
      std::uint32_t before = start;
      std::uint32_t after = start;
      while (before > page.first && strips.tallies.resolved_rows(before - 1) == 0) --before;
      while (after < page.end() && strips.tallies.resolved_rows(after) == 0) ++after;
      if (before > page.first) marks[before - 1] = kCutAround;
      if (after < page.end()) marks[after] = kCutAround;
    }
  }
};

}  // namespace calsweep::kernels
