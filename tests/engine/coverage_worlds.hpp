// Synthetic worlds with known truth, how often the intervals hold it, and how wide they are.
#pragma once

#include <map>
#include <string>

#include "sample.hpp"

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

/// What the tables leave empty is not counted.
struct Measured {
  /// The share of archives in which each interval held the truth ("rate", "band", "ece", "brier",
  /// "log_score", and "paired ..." between two sides), and each test rejected ("p_value", "ks_p",
  /// "kuiper_p", "z").
  std::map<std::string, double> shares;
  /// Each interval's mean width over the ideal one, which is 2 x 1.96 standard deviations of its
  /// estimate over the archives. For "rate" and "band", both widths are summed over the bins.
  std::map<std::string, double> widths;
};

Measured measure_coverage(const World& world, int archives, int replicates);

}  // namespace calsweep::test
