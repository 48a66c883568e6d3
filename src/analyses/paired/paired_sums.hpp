// The sums behind a paired difference of scores, between two sides or against a baseline. The first
// round gives the estimates, and the second the spread of the clusters around them.
// docs/methods.md has the formulas.
#pragma once

#include "analyses/paired/forecast.hpp"
#include "kernels/clusters/totals.hpp"

namespace calsweep::analyses {

/// What a slice's masses are multiplied by, so that no term below passes 2 and no sum 2^13.
struct PairedUnits {
  double per_mass = 0;    ///< A power of two. The slice's mass comes to at most 1/32.
  double per_square = 0;  ///< The slice's squared masses come to at most 1.

  /// For the squares of a Brier term, which is at most 2, and of a log term, which is at most 42.
  CALSWEEP_HOST_DEVICE static kernels::Quad per_squared_term() {
    return kernels::Quad::of(0x1p-2, 0x1p-10, 0x1p-2, 0x1p-10);
  }
};

/// Two forecasts of one thing. Each Quad has two figures, each for the two scores in turn. A swing
/// is how far an event, rather than none, moves the difference of scores.
struct Contest {
  /// The swing times the first side's deviation, and times the second's.
  kernels::Quad implied;
  /// The swing times the step from the first side's p to the second's; and the difference itself.
  kernels::Quad moved;
  /// The swing times the first side's residual; then 1, and nothing.
  kernels::Quad surprise;

  CALSWEEP_HOST_DEVICE Contest(const Forecast& first, const Forecast& second) {
    using kernels::Quad;
    const Quad apart = first.scores - second.scores;
    const double step = apart[2] / 2;  // The Brier score's swing is 1 - 2p.
    implied = apart.pick<2, 3, 2, 3>() *
              Quad::of(first.deviation, first.deviation, second.deviation, second.deviation);
    moved = apart.pick<2, 3, 0, 1>() * Quad::of(step, step, 1, 1);
    surprise = apart.pick<2, 3, 2, 3>() * Quad::of(first.residual, first.residual, 0, 0) +
               Quad::of(0, 0, 1, 0);
  }
};

/// The first round's sums over contests.
struct PairedTotals {
  kernels::Exact<kernels::Quad> moved, surprise;  ///< Times the mass.
  kernels::Exact<kernels::Quad> implied_squares,
      moved_squares;  ///< Times each pair's squared mass.

  /// `mass_squares` is the sum of the squared masses of the contest's pairs.
  CALSWEEP_HOST_DEVICE static PairedTotals of(const Contest& contest, double mass,
                                              double mass_squares, PairedUnits units) {
    using kernels::exact, kernels::square;
    const kernels::Quad unit = PairedUnits::per_squared_term() * (mass_squares * units.per_square);
    return {exact(contest.moved * (mass * units.per_mass)),
            exact(contest.surprise * (mass * units.per_mass)),
            exact(square(contest.implied) * unit), exact(square(contest.moved) * unit)};
  }
  CALSWEEP_HOST_DEVICE void operator+=(const PairedTotals& more) {
    moved += more.moved;
    surprise += more.surprise;
    implied_squares += more.implied_squares;
    moved_squares += more.moved_squares;
  }
  CALSWEEP_HOST_DEVICE void add_to(PairedTotals& total, kernels::Totals totals) const {
    totals.add(total.moved, moved);
    totals.add(total.surprise, surprise);
    totals.add(total.implied_squares, implied_squares);
    totals.add(total.moved_squares, moved_squares);
  }
};

/// What the second round takes from the first. The scales bring the sizes of all terms together to
/// at most 1.
struct PairedCentre {
  kernels::Quad implied_scale = {}, moved_scale = {};
  kernels::Quad moved_mean = {};  ///< Only the differences are centred.
  double per_mass = 0;            ///< 1 / the mass of all contests.
};

/// The second round's sums over clusters, of the squares of their PairedSums.
struct PairedSpread {
  kernels::Exact<kernels::Quad> implied, moved;
  /// The squares of the share and of the user's term, and then the cubes of the two differences.
  kernels::Exact<kernels::Quad> others;
};

/// One cluster's scaled sums in the second round.
struct PairedSums {
  kernels::Quad implied, moved;
  kernels::Quad others;  ///< Its share of the mass, and a term of the user's own.

  CALSWEEP_HOST_DEVICE static PairedSums of(const Contest& contest, double mass,
                                            const PairedCentre& centre, double own_term = 0) {
    using kernels::on_grid;
    return {on_grid(contest.implied * (centre.implied_scale * mass)),
            on_grid((contest.moved - centre.moved_mean) * (centre.moved_scale * mass)),
            on_grid(kernels::Quad::of(mass * centre.per_mass, own_term, 0, 0))};
  }
  CALSWEEP_HOST_DEVICE void operator+=(const PairedSums& more) {
    implied += more.implied;
    moved += more.moved;
    others += more.others;
  }
  /// As FiguresOverTime wants them: the two differences, and the user's term.
  [[nodiscard]] CALSWEEP_HOST_DEVICE kernels::Quad timed_figures() const {
    return kernels::Quad::of(moved[kScores], moved[kScores + 1], others[1],
                             implied[0] * implied[0] + implied[kScores] * implied[kScores]);
  }
  CALSWEEP_HOST_DEVICE void add_to(PairedSpread& spread, kernels::Totals totals) const {
    using kernels::square;
    totals.add(spread.implied, square(implied));
    totals.add(spread.moved, square(moved));
    totals.add(spread.others,
               square(others) + square(moved) * (moved * kernels::Quad::of(0, 0, 1, 1)));
  }
};

}  // namespace calsweep::analyses
