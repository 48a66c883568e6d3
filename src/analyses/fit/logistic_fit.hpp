// Logistic regression of outcomes on the logits of their forecasts.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/shared/segment.hpp"

namespace calsweep::analyses {

double logit_of(double probability);
double logistic(double logit);

/// logit P(event) = slope * logit(forecast) + intercept.
struct LogisticLine {
  double slope = 1;
  double intercept = 0;
};

/// By Newton's method. `pull` is a penalty on the mean square of the changes in the logits. Without
/// one, `has_best_fit` must hold.
LogisticLine fit_logistic(std::span<const double> logits, std::span<const kernels::Tally> tallies,
                          double pull);

/// A spline bends at this logit, and at minus that.
inline constexpr double kKnot = 3;

/// The lines below, between and above the knots, which meet there. `pull_on_bends` is a penalty on
/// the square of each change of slope.
std::array<LogisticLine, 3> fit_spline(std::span<const double> logits,
                                       std::span<const kernels::Tally> tallies, double pull,
                                       double pull_on_bends);

/// False if some forecast separates the events from the others. The tallies rise.
bool has_best_fit(std::span<const kernels::Tally> tallies);

}  // namespace calsweep::analyses
