// Synthetic worlds with known truth, how often the intervals hold it, and how wide they are.
#pragma once

#include "sample.hpp"
#include "scorecard.hpp"

namespace calsweep::test {

enum class Forecaster {
  same,    ///< A question's rows share a forecast in twentieths, and an outcome.
  fine,    ///< The same, with continuous forecasts.
  rare,    ///< The same, with every forecast 0.002.
  spread,  ///< A question's rows share an outcome, and their forecasts differ.
  blocks,  ///< A cluster holds many questions, tied by a common shock.
};

struct World {
  Forecaster forecaster;
  int clusters;
  int rows_in_cluster;  ///< With 1, rows are resampled by row.
  bool uneven = false;  ///< Sizes are then log-normal, with a log standard deviation of 1.
  double slope = 1;     ///< Of the true logit on the forecast's.
  int bins = 10;
};

/// Of the intervals "rate", "band", "ece", "brier", "log_score", and "paired ..." between two
/// sides, and of the tests "p_value", "ks_p", "kuiper_p" and "z".
Measured measure_coverage(const World& world, int archives, int replicates);

}  // namespace calsweep::test
