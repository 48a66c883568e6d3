// What the matches of each two sides add up to. The first round gives the estimates, and the second
// the spread of the clusters around them.
#pragma once

#include "analyses/compare/make_sides.hpp"

namespace calsweep::analyses {

/// Some EqualRows as an item, listed against some of the sides that have their question.
struct AgainstSides {
  std::uint32_t at, listings;
  const Pool *own_pool, *others;
  Pool own;
  double residual;
  std::uint32_t rows, first_bin;
  std::uint64_t first_residual;
  const PairSlice& slice;
  PairedUnits units;
  std::uint32_t first_pair;  ///< With the number of a later side added, it is their pair's.
  bool is_simple;            ///< Their meeting is even, so they match each other side whole.

  CALSWEEP_HOST_DEVICE AgainstSides(const SideTable& table, std::uint32_t item, bool only_later)
      : at(item),
        own_pool(table.side_pools + table.sides.run_of[at]),
        own(*own_pool),
        residual(table.equal_rows[at].residual),
        rows(table.equal_rows[at].rows),
        first_bin(table.equal_rows[at].first_bin),
        slice(table.slices[table.equal_rows[at].first.slice()]),
        units(slice.units),
        first_pair(slice.first_pair + slice.pair_of(own.side, own.side + 1) - (own.side + 1)) {
    first_residual = slice.first_residual_of(own.side, table.equal_rows[at].cell);
    const std::uint32_t side = table.sides.run_of[at], meeting = table.meetings.run_of[side];
    const std::uint32_t first = only_later ? side + 1 : table.meetings[meeting].first;
    others = table.side_pools + first;
    listings = table.meetings[meeting].end() - first;
    is_simple = table.is_even[meeting];
  }

  /// A match is then listed by the first rows of its first side's pool, where it `leads`.
  CALSWEEP_HOST_DEVICE static AgainstSides once_for_each_match(const SideTable& table,
                                                               std::uint32_t item) {
    AgainstSides own(table, item, true);
    if (table.days.firsts[table.days.run_of[item]] != item) own.listings = 0;
    return own;
  }

  /// Whether it has the same residual against every side of its slice.
  [[nodiscard]] CALSWEEP_HOST_DEVICE bool meets_all_alike() const {
    return is_simple && listings == slice.sides;
  }

  /// Calls `visit(Matched)` if it is matched with that side.
  template <class Visit>
  CALSWEEP_HOST_DEVICE void match(const SideTable& table, const Pool& other,
                                  const Visit& visit) const;
};

/// A match as an item sees it.
struct Matched {
  const Pool& own;
  const Pool& other;
  double mass;  ///< It counts as much as its lighter side does.
  std::uint32_t pairs, own_rows;
  bool apart;
  bool leads;  ///< The item is the first of its pool.
  /// What the item's residual, and one of the other pool, is multiplied by.
  double own_share, other_share;
};

template <class Visit>
CALSWEEP_HOST_DEVICE void AgainstSides::match(const SideTable& table, const Pool& other,
                                              const Visit& visit) const {
  if (is_simple)
    return visit(Matched{own, other, own.mass, rows, rows, own.day != other.day, true, 1, 1});
  const Match found = table.match(at, *own_pool, other);
  if (found.own == nullptr) return;
  const Pool &ours = *found.own, &theirs = *found.other;
  const double mass = ours.mass < theirs.mass ? ours.mass : theirs.mass;
  visit(Matched{ours, theirs, mass, ours.rows < theirs.rows ? ours.rows : theirs.rows, ours.rows,
                found.apart, ours.first == at, mass / ours.mass, mass / theirs.mass});
}

struct PassOverSides {
  using Table = SideTable;
  std::uint32_t parts;

  static bool has_lone_listings(const Table& table, std::uint32_t first) {
    return table.is_plain_cluster(first);
  }
};

struct PairTotals {
  enum Count : std::uint8_t { kPairs, kPairsApart, kMatchedRows };

  PairedTotals scores;
  kernels::Counts counts;  ///< The matched rows are the first side's, and then the second's.
  std::uint64_t clusters;

  CALSWEEP_HOST_DEVICE void operator+=(const PairTotals& more) {
    scores += more.scores;
    counts += more.counts;
  }
};

/// Its parts are the pairs.
struct SumPairs : PassOverSides {
  using Sums = PairTotals;
  kernels::TotalsList<PairTotals> of_pairs;

  CALSWEEP_HOST_DEVICE static AgainstSides item(const Table& table, std::uint32_t at) {
    return AgainstSides::once_for_each_match(table, at);
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE static void list(const Table& table, const AgainstSides& own,
                                        std::uint32_t listing, const Take& take) {
    own.match(table, own.others[listing], [&](const Matched& match) {
      if (!match.leads) return;
      take(
          own.first_pair + match.other.side,
          PairTotals{PairedTotals::of({match.own.mean, match.other.mean}, match.mass,
                                      match.mass * match.mass / match.pairs, own.units),
                     kernels::Counts::of(match.pairs, match.apart ? match.pairs : 0, match.own_rows,
                                         own.is_simple ? match.own_rows : match.other.rows),
                     0});
    });
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    PairTotals& own = totals[of_pairs][group.part];
    sums.scores.add_to(own.scores, totals);
    totals.add(own.counts, sums.counts);
    totals.add(own.clusters, 1);
  }
};

/// Sums each side's matched residual in each cell, in whole ticks. Against itself, a side counts
/// its rows. Its parts are the sides.
struct SumMatchedResiduals : PassOverSides {
  struct Term {
    std::uint64_t place, value;
  };
  struct Item : AgainstSides {
    bool against_all;  ///< Then it is listed against itself, and once for all the others.
  };
  kernels::TotalsList<std::uint64_t> residuals;

  CALSWEEP_HOST_DEVICE static Item item(const Table& table, std::uint32_t at) {
    Item own = {{table, at, false}, false};
    own.against_all = own.meets_all_alike();
    if (own.against_all) own.listings = 2;
    return own;
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE static void list(const Table& table, const Item& own, std::uint32_t listing,
                                        const Take& take) {
    const Pool& other = own.against_all ? *own.own_pool : own.others[listing];
    const std::uint32_t side = own.against_all && listing > 0 ? own.slice.sides : other.side;
    own.match(table, other, [&](const Matched& match) {
      const double residual = own.residual * match.own_share;
      const auto ticks = static_cast<std::int64_t>(residual + copysign(0.5, residual));
      take(own.own.side, Term{own.first_residual + side,
                              side == own.own.side ? own.rows : static_cast<std::uint64_t>(ticks)});
    });
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, Term term, kernels::Group,
                                   kernels::Totals totals) const {
    totals.add(totals[residuals][term.place], term.value);
  }
};

/// What the second round takes from the first.
struct PairCentre {
  PairedCentre scores;
  /// A cluster's term for the ECE is its residuals in ticks, each with the sign of its bin's, less
  /// its mass times `ece_in_mass`. `ece_scale` is as in PairedCentre.
  double ece_in_mass = 0, ece_scale = 0;
};

/// Its parts are the pairs. The rows that list a match in SumPairs do so here too, with their own
/// term for the ECE and that of the other pool's first rows. Any further rows list their own.
struct SumPairSpread : PassOverSides {
  struct Sums : PairedSums {
    std::uint32_t cells_after;  ///< The cells of time after the first in which it has a match.

    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) {
      PairedSums::operator+=(more);
      cells_after = more.cells_after > cells_after ? more.cells_after : cells_after;
    }
  };

  const PairCentre* centres;
  const std::int8_t* signs;  ///< Of the bins' matched residuals.
  kernels::TotalsList<PairedSpread> of_pairs;
  FiguresOverTime over_time;

  CALSWEEP_HOST_DEVICE static AgainstSides item(const Table& table, std::uint32_t at) {
    return {table, at, table.sides.firsts[table.sides.run_of[at]] == at};
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const AgainstSides& own, std::uint32_t listing,
                                 const Take& take) const {
    own.match(table, own.others[listing], [&](const Matched& match) {
      const std::uint32_t side = own.own.side, other = match.other.side;
      const bool is_first = own.is_simple || side < other;
      if (!is_first && (match.leads || side == other)) return;
      const std::uint32_t pair =
          is_first ? own.first_pair + other : own.slice.first_pair + own.slice.pair_of(other, side);
      const PairCentre& centre = centres[pair];
      const double own_term = signs[own.first_bin + other] * (own.residual * match.own_share);
      const double other_term = signs[match.other.first_bin + side] *
                                (table.equal_rows[match.other.first].residual * match.other_share);
      const double ece = match.leads ? own_term - other_term - match.mass * centre.ece_in_mass
                         : is_first  ? own_term
                                     : -own_term;
      take(pair,
           Sums{PairedSums::of({match.own.mean, match.other.mean}, match.leads ? match.mass : 0,
                               centre.scores, ece * centre.ece_scale),
                kTimeCells - table.equal_rows[own.at].time_cell});
    });
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    sums.add_to(totals[of_pairs][group.part], totals);
    if (!over_time.is_on()) return;
    totals.add(over_time.at(totals, group.part, kTimeCells - sums.cells_after),
               sums.timed_figures());
  }
};

/// Sums the squares of the clusters' matched residuals in each primary bin. Its parts are the
/// places in that list.
struct SumBinSpread : PassOverSides {
  struct Sums {
    double residual;
    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) { residual += more.residual; }
  };
  kernels::TotalsList<kernels::Exact<double>> squares;

  /// What brings a slice's residuals in ticks to at most 1 together.
  CALSWEEP_HOST_DEVICE static double unit(const PairSlice& slice) {
    return 32e-9 * slice.units.per_mass / slice.weight_of_mass;
  }
  struct Item : AgainstSides {
    double unit;
    bool against_all;  ///< Then it is listed once.
  };
  CALSWEEP_HOST_DEVICE static Item item(const Table& table, std::uint32_t at) {
    Item own = {{table, at, false}, 0, false};
    own.unit = unit(own.slice);
    // A cluster's other questions could add to the same sums against only some sides.
    own.against_all = table.cluster_is_question && own.meets_all_alike();
    if (own.against_all) own.listings = 1;
    return own;
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE static void list(const Table& table, const Item& own, std::uint32_t listing,
                                        const Take& take) {
    own.match(table, own.others[listing], [&](const Matched& match) {
      take(own.first_bin + (own.against_all ? own.slice.sides : match.other.side),
           Sums{kernels::on_grid(own.residual * match.own_share * own.unit)});
    });
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    totals.add(totals[squares][group.part], sums.residual * sums.residual);
  }
};

}  // namespace calsweep::analyses
