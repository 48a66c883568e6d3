// What calsweep concludes from many archives of one market world.
#pragma once

#include "market_worlds.hpp"
#include "scorecard.hpp"

namespace calsweep::test {

struct VerdictWorld {
  markets::Market market;
  markets::Distortion say = markets::honest;
  bool names_deadlines = false;
};

/// The shares of archives in which "calibration_p" rejected; in which a verdict, a finding or a
/// recalibration made a "claim" of a gap; and that had each verdict, and each kind of finding.
Measured measure_verdicts(const VerdictWorld& world, int archives);

/// Of the intervals "rate", "band", "mean_gap", "slope", "intercept", "paired brier" and "paired
/// log_score", for a forecaster whose true line is this.
Measured measure_intervals(const markets::Market& market, double slope, double intercept,
                           int archives);

}  // namespace calsweep::test
