// Synthetic worlds in which a rival meets a forecaster who knows the true chances.
#pragma once

#include <map>
#include <string>

namespace calsweep::test {

enum class Rival {
  biased,   ///< It adds 0.5 to the logit.
  extreme,  ///< It multiplies the logit by 4.
  /// It says 0.9 of one question in ten, whatever its chance.
  reckless,
};

struct RivalWorld {
  Rival rival;
  int questions;
  /// Both forecast each day whether an event with a constant hazard comes within these days. The
  /// event ends the question.
  int days = 1;
};

/// Of the difference in one score.
struct RivalRecord {
  double coverage = 0;     ///< The share of archives whose interval held the true difference.
  double width = 0;        ///< The mean, over 2 x 1.96 standard deviations of the estimate.
  double truth_loses = 0;  ///< The share of archives in which the rival was shown to be better.
};

/// For "brier" and "log_score".
std::map<std::string, RivalRecord> measure_rival(const RivalWorld& world, int archives);

}  // namespace calsweep::test
