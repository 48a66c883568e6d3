// Calibrated archives whose outcomes were collected on a day that nobody names.
#pragma once

#include "tests/engine/scorecard.hpp"

namespace calsweep::test {

/// A year of forecasts, each one to six months ahead. YES is known when it happens, and NO at the
/// deadline.
struct Snapshot {
  int questions = 3000;
  double collected = 365;  ///< The day.
  bool lists_open_questions = true;
  bool has_mistyped_year = false;
  double voided = 0;    ///< The share that never gets an outcome.
  double early_no = 0;  ///< The share of NO that is known early too.
};

/// Gives "miscalibrated", and the share of the known outcomes that were "scored".
Measured measure_snapshots(const Snapshot& world, int archives);

}  // namespace calsweep::test
