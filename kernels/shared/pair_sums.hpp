// What two sides' matches in one cluster add to the counters of each pass.
#pragma once

#include <type_traits>

#include "kernels/shared/pair_cluster.hpp"

namespace calsweep::kernels {

/// One cluster in one slice.
struct PairedCluster {
  PairPass pass;
  PairSlice slice;
  ClusterLists lists;
  std::uint64_t* counters;
};

class AddPairTotals {
 public:
  CALSWEEP_HOST_DEVICE AddPairTotals(const PairedCluster& cluster, const SideInCluster& first,
                                     const SideInCluster& second)
      : cluster_(cluster), first_(first.number), second_(second.number) {}

  CALSWEEP_HOST_DEVICE void operator()(const Match& match) {
    pairs_ += match.pairs();
    pairs_apart_ += match.apart ? match.pairs() : 0;
    rows_[0] += match.first.rows;
    rows_[1] += match.second.rows;
    const double pairs = match.weight();
    weight_ += pairs;
    CALSWEEP_UNROLL
    for (std::uint32_t score = 0; score < kScores; ++score) {
      const double difference = match.first.mean.scores[score] - match.second.mean.scores[score];
      const double swing = match.first.mean.swings[score] - match.second.mean.swings[score];
      differences_[score] += pairs * difference;
      sizes_[score] += pairs * (fabs(difference) + fabs(swing));
    }
    add_residuals(match.first, pairs, first_, second_);
    add_residuals(match.second, pairs, second_, first_);
  }

  CALSWEEP_HOST_DEVICE void finish() const {
    if (pairs_ == 0) return;
    const PairSlice& slice = cluster_.slice;
    PairTotals& totals = reinterpret_cast<PairTotals*>(cluster_.counters + slice.first_total +
                                                       slice.sides)[slice.pair_of(first_, second_)];
    add(totals.clusters, 1);
    add(totals.pairs, pairs_);
    if (cluster_.pass.weighted) add(totals.weight, weight_);
    add(totals.pairs_apart, pairs_apart_);
    add(totals.matched_rows[0], rows_[0]);
    add(totals.matched_rows[1], rows_[1]);
    CALSWEEP_UNROLL
    for (std::uint32_t score = 0; score < kScores; ++score) {
      add(totals.differences[score], differences_[score]);
      add(totals.sizes[score], static_cast<std::int64_t>(sizes_[score] * kCoarseOne) + 1);
    }
  }

 private:
  CALSWEEP_HOST_DEVICE void add_residuals(const MatchedDays& own, double pairs, std::uint32_t side,
                                          std::uint32_t other) const {
    const PairSlice& slice = cluster_.slice;
    std::uint64_t* residuals = cluster_.counters + slice.first_residual();
    own.for_each_residual(cluster_.lists.days, cluster_.lists.equal_rows, pairs,
                          [&](const EqualRows& rows, double residual) {
                            add(residuals[slice.cell_place(side, rows.cell, other)],
                                nearest_counter(residual));
                          });
  }

  const PairedCluster& cluster_;
  std::uint32_t first_, second_;
  std::uint32_t pairs_ = 0, pairs_apart_ = 0, rows_[2] = {};
  double weight_ = 0, differences_[kScores] = {}, sizes_[kScores] = {};
};

class AddPairSpread {
 public:
  CALSWEEP_HOST_DEVICE AddPairSpread(const PairedCluster& cluster, const SideInCluster& first,
                                     const SideInCluster& second)
      : cluster_(cluster), first_(first), second_(second) {}

  CALSWEEP_HOST_DEVICE void operator()(const Match& match) {
    const double pairs = match.weight();
    const double squares = cluster_.pass.weighted ? pairs * pairs / match.pairs() : pairs;
    pairs_ += pairs;
    const MeanForecast& first = match.first.mean;
    const MeanForecast& second = match.second.mean;
    // The Brier score's swing is 1 - 2p, so the last is the second's p less the first's.
    const double factors[] = {first.deviation, second.deviation,
                              (first.swings[0] - second.swings[0]) / 2};
    CALSWEEP_UNROLL
    for (std::uint32_t score = 0; score < kScores; ++score) {
      const double swing = first.swings[score] - second.swings[score];
      differences_[score] += pairs * (first.scores[score] - second.scores[score]);
      surprises_[score] += pairs * swing * first.residual;
      CALSWEEP_UNROLL
      for (std::uint32_t part = 0; part < 3; ++part) {
        const double term = swing * factors[part];
        terms_[part][score] += pairs * term;
        term_squares_[part][score] += squares * term * term;
      }
    }
    gather_residuals(match.first, pairs);
    gather_residuals(match.second, pairs);
  }

  CALSWEEP_HOST_DEVICE void finish() const {
    if (pairs_ == 0) return;
    const PairSlice& slice = cluster_.slice;
    const std::uint32_t pair = slice.pair_of(first_.number, second_.number);
    const PairCentre& centre = cluster_.pass.centres[slice.first_pair + pair];
    PairSpread& spread =
        reinterpret_cast<PairSpread*>(cluster_.counters + slice.first_spread)[pair];
    const double per_pair = centre.per_pair * kSpreadRoot;
    const double size = pairs_ * per_pair;
    add_square(spread.size_squares, size * size);
    const double ece =
        add_bins(first_, second_.number, per_pair) - add_bins(second_, first_.number, per_pair);
    const double ece_term =
        (ece - pairs_ * centre.means[kEceMeasure]) * (centre.scales[kEceMeasure] * kSpreadRoot);
    add_square(spread.squares[kEceMeasure], ece_term * ece_term);
    CALSWEEP_UNROLL
    for (std::uint32_t score = 0; score < kScores; ++score) {
      const double scale = centre.scales[score] * kSpreadRoot;
      const double term = (differences_[score] - pairs_ * centre.means[score]) * scale;
      add_square(spread.squares[score], term * term);
      add_signed(spread.cubes[score], term * term * (term / kSpreadRoot));
      ImpliedCounters& implied = spread.implied[score];
      add_signed(implied.surprise, surprises_[score] * (scale * kSpreadRoot));
      add_signed(implied.slope, terms_[2][score] * (scale * kSpreadRoot));
      CALSWEEP_UNROLL
      for (std::uint32_t part = 0; part < 3; ++part) {
        const double variance = slice.correlation * terms_[part][score] * terms_[part][score] +
                                (1 - slice.correlation) * term_squares_[part][score];
        add_square(implied.variances[part], variance * (scale * scale));
      }
    }
  }

 private:
  /// Both take a product of two factors that are each in units of kSpreadRoot.
  CALSWEEP_HOST_DEVICE static void add_signed(std::uint64_t& counter, double value) {
    add(counter, static_cast<std::int64_t>(value));
  }
  CALSWEEP_HOST_DEVICE static void add_square(std::uint64_t& counter, double value) {
    add_signed(counter, value + 0.5);
  }

  CALSWEEP_HOST_DEVICE void gather_residuals(const MatchedDays& own, double pairs) const {
    own.for_each_residual(cluster_.lists.days, cluster_.lists.equal_rows, pairs,
                          [&](const EqualRows& rows, double residual) {
                            cluster_.lists.bin_sums[rows.bin_sum].residual += residual;
                          });
  }

  /// Empties the side's sums into the bins' counters. Returns its term of the ECE.
  [[nodiscard]] CALSWEEP_HOST_DEVICE double add_bins(const SideInCluster& side, std::uint32_t other,
                                                     double per_pair) const {
    const PairSlice& slice = cluster_.slice;
    auto* spreads = reinterpret_cast<BinSpread*>(cluster_.counters + slice.first_bin_spread());
    double term = 0;
    for (std::size_t at = 0; at < side.equal_rows.size; ++at) {
      BinSum& sum = cluster_.lists.bin_sums[side.equal_rows.first + at];
      if (sum.bin == BinSum::kFree) continue;
      const double residual = sum.residual * 1e-9;
      sum.residual = 0;
      const std::uint64_t place = slice.bin_place(side.number, sum.bin, other);
      term += cluster_.pass.signs[slice.first_sign + place] * residual;
      const double share = residual * per_pair;
      add_square(spreads[place].squares, share * share);
      add_signed(spreads[place].times_size, share * (pairs_ * per_pair));
    }
    return term;
  }

  const PairedCluster& cluster_;
  SideInCluster first_, second_;
  double pairs_ = 0;
  double differences_[kScores] = {}, surprises_[kScores] = {};
  double terms_[3][kScores] = {}, term_squares_[3][kScores] = {};
};

/// A thread for each listed row, of which only the first of a cluster in a slice has work.
template <class AddPair>
struct VisitPairs {
  SortedRows rows;
  CellMap cells;
  PairPass pass;
  ClusterLists lists;
  std::uint64_t* counters;

  CALSWEEP_HOST_DEVICE void operator()(std::uint32_t at) const {
    const auto together = [](const ListedRow& one, const ListedRow& other) {
      return one.cluster == other.cluster && one.slice == other.slice;
    };
    if (at > 0 && together(rows[at], rows[at - 1])) return;
    const IndexRange sides =
        ClusterReader(rows, cells, pass, lists).read(rows.run(at, {0, rows.size}, together));
    const PairedCluster cluster = {pass, pass.slices[rows[at].slice], lists, counters};
    const Matcher matcher = {lists.days, pass.by_day};
    for (std::uint32_t one = sides.first; one < sides.end(); ++one) {
      const SideInCluster first = lists.sides[one];
      if constexpr (std::is_same_v<AddPair, AddPairTotals>) count_rows(first, cluster.slice);
      for (std::uint32_t other = one + 1; other < sides.end(); ++other) {
        const SideInCluster second = lists.sides[other];
        if (first.is_lone() && second.is_lone()) {
          AddPair sums(cluster, first.as_lone(), second.as_lone());
          matcher.for_lone(first.as_lone(), second.as_lone(), sums);
          sums.finish();
        } else {
          AddPair sums(cluster, first, second);
          matcher.for_each(first, second, sums);
          sums.finish();
        }
      }
    }
  }

  CALSWEEP_HOST_DEVICE void count_rows(const SideInCluster& side, const PairSlice& slice) const {
    std::uint64_t count = 0;
    for (std::uint32_t day = side.days.first; day < side.days.end(); ++day) {
      count += lists.days[day].rows;
    }
    add(counters[slice.first_total + side.number], count);
  }
};

}  // namespace calsweep::kernels
