// The sums that regress a pair's differences of scores on x, the second side's head start in each
// match. docs/methods.md has the formulas.
#pragma once

#include "analyses/compare/pair_sums.hpp"

namespace calsweep::analyses {

/// A line through the means. The first round takes one of zeros.
struct HeadStartLine {
  /// No slope is steeper than a score's whole range.
  static constexpr double kMostSlopes[kScores] = {1, 21};

  double mean = 0;
  double differences[kScores] = {}, slopes[kScores] = {};
};

/// With x and the differences taken from the line: x, its square, and x times each difference. Each
/// is times the match's mass in the slice's `per_mass`.
struct HeadStartTotals {
  enum Lane : std::uint8_t { kHeadStart, kSquare, kProducts };
  static constexpr double kProductUnit = 1.0 / 16;

  kernels::Exact<kernels::Quad> sums;
  kernels::Exact<kernels::Quad> squares;  ///< Of each cluster's sums.
};

/// Its parts are the pairs.
struct SumHeadStarts : PassOverSides {
  struct Sums {
    kernels::Quad terms;
    CALSWEEP_HOST_DEVICE void operator+=(const Sums& more) { terms += more.terms; }
  };

  bool has_deadlines;
  const HeadStartLine* lines;  ///< Null in the first round.
  kernels::TotalsList<HeadStartTotals> of_pairs;

  /// As a share of the time that the earlier side had left, or else of a day.
  [[nodiscard]] CALSWEEP_HOST_DEVICE double head_start(const Pool& first,
                                                       const Pool& second) const {
    if (first.day == 0 || second.day == 0) return 0;
    const double left =
        first.seconds_left > second.seconds_left ? first.seconds_left : second.seconds_left;
    const double share =
        (first.seconds_left - second.seconds_left) / (has_deadlines && left > 0 ? left : 86'400);
    return share < -1 ? -1 : share > 1 ? 1 : share;
  }

  [[nodiscard]] CALSWEEP_HOST_DEVICE AgainstSides item(const Table& table, std::uint32_t at) const {
    AgainstSides own = AgainstSides::once_for_each_match(table, at);
    if (lines == nullptr && table.is_at_once[table.meetings.run_of[table.sides.run_of[at]]])
      own.listings = 0;
    return own;
  }
  template <class Take>
  CALSWEEP_HOST_DEVICE void list(const Table& table, const AgainstSides& own, std::uint32_t listing,
                                 const Take& take) const {
    own.match(table, own.others[listing], [&](const Matched& match) {
      if (!match.leads) return;
      const std::uint32_t pair = own.first_pair + match.other.side;
      const HeadStartLine line = lines != nullptr ? lines[pair] : HeadStartLine();
      const double x = head_start(match.own, match.other) - line.mean;
      const auto off_line = [&](std::uint32_t score) {
        return (match.own.mean.scores[score] - match.other.mean.scores[score] -
                line.differences[score] - line.slopes[score] * x) *
               HeadStartTotals::kProductUnit;
      };
      take(pair, Sums{kernels::on_grid(kernels::Quad::of(1, x, off_line(0), off_line(1)) *
                                       (x * match.mass * own.units.per_mass))});
    });
  }
  CALSWEEP_HOST_DEVICE void finish(const Table&, const Sums& sums, kernels::Group group,
                                   kernels::Totals totals) const {
    HeadStartTotals& own = totals[of_pairs][group.part];
    totals.add(own.sums, sums.terms);
    totals.add(own.squares, kernels::square(sums.terms));
  }
};

}  // namespace calsweep::analyses
