// Whether the unresolved forecasts could explain a gap. Where YES ends a question early and NO
// waits for its deadline, a calibrated forecaster's resolved rows show one.
#pragma once

#include "analyses/verdict/calibration_test.hpp"
#include "core/distributions.hpp"
#include "engine/binning/profile.hpp"

namespace calsweep::analyses {

/// What open rows would add to a sum of residuals.
struct OpenRows {
  double weight = 0;
  double if_none_happen = 0, if_all_happen = 0;

  /// Rows whose residuals are multiplied by `feature`.
  void add(double rows, double probability, double feature = 1) {
    weight += rows;
    if_none_happen -= rows * feature * probability;
    if_all_happen += rows * feature * (1 - probability);
  }
  /// Whether, all coming out one way, they would leave no more than `noise` of the sum.
  [[nodiscard]] bool could_undo(double sum, double noise) const {
    const double side = sum > 0 ? 1 : -1;
    return weight > 0 &&
           std::min(side * (sum + if_none_happen), side * (sum + if_all_happen)) <= noise;
  }
};

/// Whether they could move the mean gap by more than noise does.
bool open_rows_matter(const CalibrationTest& test, const engine::Profile& profile,
                      const Level& level);

bool open_rows_could_explain(const CalibrationTest& test, const Residuals& residuals,
                             const engine::Profile& profile, const Level& level);

}  // namespace calsweep::analyses
