// Shocks, tails, the bound on the error, drift, head starts and stale maps, over many archives.
#pragma once

#include "scorecard.hpp"
#include "shock_worlds.hpp"

namespace calsweep::test {

/// A calibrated market, and what calsweep is told of it.
struct ShockWorld {
  markets::Market market;
  bool names_deadlines = true;
  bool has_questions = true;
  std::string shocks = "auto";
};

Plan plan_for(const ShockWorld& world, int replicates);
/// Of that method of recalibration, on the whole archive's Brier score.
std::string verdict_of(const Results& results, const char* method);

/// The shares that were "miscalibrated", had "shared_shocks" and were told of "dependent_clusters";
/// and the intervals "band", "rate", "mean_gap", "slope", "brier", "paired" and "error_bound". The
/// pair is a bull and a bear that are equally good, and "ruled out" is how often one could not be
/// best.
Measured measure_shocks(const ShockWorld& world, int archives);

/// In the same worlds: the intervals "skill" and "blend" against a bear; and how often there was a
/// false "adds_to_baseline", "subgroup_gap" or "gap finding" by quarter, a needless "map", and a
/// false verdict in "any quarter" or in "any group" of twelve.
Measured measure_answers_under_shocks(const ShockWorld& world, int archives);

/// The forecaster says one thing, and after that share of the rows another.
struct Drift {
  markets::Distortion before = markets::honest, after = markets::honest;
  double change = 1;
};

Sample drifting(const markets::Rows& rows, const Drift& drift);

/// The archive is analysed so often as its questions fall due, from the change on if there is one.
/// Gives the share with an "alarm".
Measured measure_alarms(const markets::Market& market, const Drift& drift,
                        double days_between_looks, int runs);

/// Gives "error_bound", "within_tolerance", "miscalibrated", "confident_errors", "no_skill", and
/// the share that each name of a fault had.
Measured measure_errors(const markets::Market& market, const markets::Distortion& say,
                        int archives);

/// Gives how often the spline "ships" and is "stale", and its mean value "at 0.01".
Measured measure_maps(const markets::Market& market, const Drift& drift, int archives);

/// Two sides forecast markets that close within hours. The second has this noise in its logits.
struct Race {
  double noise = 0;
  double lag = 0;     ///< It is asked later by this share of the day's trading, on average.
  double jitter = 1;  ///< 0 if the lag is always the same.
  bool names_deadlines = true;
};

/// Gives "head_start", "first wins" and "second wins".
Measured measure_race(const Race& race, int archives);

}  // namespace calsweep::test
