#include "analyses/fit/logistic_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/portable_math.hpp"

namespace calsweep::analyses {
namespace {

/// What a fit adds to a logit, for each of its features: 1; the logit in standard deviations from
/// their mean; and in a spline how far it lies beyond each knot.
template <std::size_t Size>
using Change = std::array<double, Size>;

/// The penalised log score, and Newton's step from there.
template <std::size_t Size>
struct Descent {
  double loss;
  Change<Size> step;
};

/// By Gauss's elimination, for a symmetric matrix of which the upper triangle is given.
template <std::size_t Size>
Change<Size> solved(std::array<Change<Size>, Size> matrix, Change<Size> values) {
  for (std::size_t pivot = 0; pivot < Size; ++pivot) {
    for (std::size_t row = pivot + 1; row < Size; ++row) {
      const double times = matrix[pivot][row] / matrix[pivot][pivot];
      for (std::size_t at = row; at < Size; ++at) matrix[row][at] -= times * matrix[pivot][at];
      values[row] -= times * values[pivot];
    }
  }
  for (std::size_t row = Size; row-- > 0;) {
    for (std::size_t at = row + 1; at < Size; ++at) values[row] -= matrix[row][at] * values[at];
    values[row] /= matrix[row][row];
  }
  return values;
}

template <std::size_t Size>
struct Regression {
  std::span<const double> logits;
  std::span<const kernels::Tally> tallies;
  Change<Size> pulls;
  double mean = 0;
  double deviation = 1;  ///< It stays 1 if all are equal.

  void standardise() {
    double count = 0;
    double squares = 0;
    for (std::size_t at = 0; at < logits.size(); ++at) {
      const auto rows = static_cast<double>(tallies[at].no + tallies[at].yes);
      const double apart = logits[at] - mean;
      mean += apart * (rows / (count += rows));
      squares += rows * apart * (logits[at] - mean);
    }
    if (squares > 0) deviation = std::sqrt(squares / count);
  }

  [[nodiscard]] Descent<Size> descent_from(const Change<Size>& change) const {
    double loss = 0;
    Change<Size> gradient;
    std::array<Change<Size>, Size> curvature = {};
    for (std::size_t row = 0; row < Size; ++row) {
      loss += pulls[row] / 2 * change[row] * change[row];
      gradient[row] = -pulls[row] * change[row];
      curvature[row][row] = pulls[row];
    }
    for (std::size_t at = 0; at < tallies.size(); ++at) {
      const auto yes = static_cast<double>(tallies[at].yes);
      const auto no = static_cast<double>(tallies[at].no);
      const double features[] = {1, (logits[at] - mean) / deviation,
                                 std::min(logits[at] + kKnot, 0.0),
                                 std::max(logits[at] - kKnot, 0.0)};
      const double logit = std::inner_product(change.begin(), change.end(), features, logits[at]);
      const double odds = portable_exp(-std::min(std::abs(logit), 600.0));
      const double likelier = 1 / (1 + odds);
      const double chance = logit > 0 ? likelier : odds * likelier;
      const double against = logit > 0 ? odds * likelier : likelier;
      loss += (yes + no) * portable_log(1 + odds) + (logit > 0 ? no : -yes) * logit;
      const double residual = yes * against - no * chance;
      const double weight = (yes + no) * chance * against;
      for (std::size_t row = 0; row < Size; ++row) {
        gradient[row] += residual * features[row];
        for (std::size_t column = row; column < Size; ++column)
          curvature[row][column] += weight * features[row] * features[column];
      }
    }
    return {loss, solved(curvature, gradient)};
  }

  Change<Size> best_change() {
    constexpr double kLongestStep = 4;  // Far from the best fit, Newton's steps are far too long.
    standardise();
    Change<Size> change = {};
    Descent<Size> descent = descent_from(change);
    double share = 1;
    for (int round = 0; round < 200; ++round) {
      double size = 0;
      for (const double step : descent.step) size += std::abs(step);
      const double length = share * std::min(1.0, kLongestStep / size);
      Change<Size> next = change;
      for (std::size_t at = 0; at < Size; ++at) next[at] += length * descent.step[at];
      // A step this short leaves an error near its square.
      if (length * size < 1e-5) return next;
      const Descent<Size> from_next = descent_from(next);
      if (from_next.loss < descent.loss && std::isfinite(from_next.step[0])) {
        change = next;
        descent = from_next;
        share = 1;
      } else {
        share /= 4;
      }
    }
    return change;
  }

  /// The line between the knots.
  [[nodiscard]] LogisticLine line_of(const Change<Size>& change) const {
    const double steepening = change[1] / deviation;
    return {1 + steepening, change[0] - steepening * mean};
  }
};

}  // namespace

double logit_of(double probability) { return portable_log(probability / (1 - probability)); }

double logistic(double logit) { return 1 / (1 + portable_exp(-std::clamp(logit, -600.0, 600.0))); }

LogisticLine fit_logistic(std::span<const double> logits, std::span<const kernels::Tally> tallies,
                          double pull) {
  Regression<2> regression = {logits, tallies, {pull, pull}};
  const Change<2> change = regression.best_change();
  return regression.line_of(change);
}

std::array<LogisticLine, 3> fit_spline(std::span<const double> logits,
                                       std::span<const kernels::Tally> tallies, double pull,
                                       double pull_on_bends) {
  Regression<4> regression = {logits, tallies, {pull, pull, pull_on_bends, pull_on_bends}};
  const Change<4> change = regression.best_change();
  const LogisticLine middle = regression.line_of(change);
  const auto tail = [&](double knot, double bend) {
    // A tail may flatten, but must not turn back.
    if (middle.slope > 0) bend = std::max(bend, -middle.slope);
    return LogisticLine{middle.slope + bend, middle.intercept - bend * knot};
  };
  return {tail(-kKnot, change[2]), middle, tail(kKnot, change[3])};
}

bool has_best_fit(std::span<const kernels::Tally> tallies) {
  const auto comes_before = [&](auto earlier, auto later) {
    const auto has = [](auto outcome) {
      return [outcome](const kernels::Tally& tally) { return tally.*outcome > 0; };
    };
    const auto first = std::ranges::find_if(tallies, has(earlier));
    return first != tallies.end() && std::any_of(first + 1, tallies.end(), has(later));
  };
  return comes_before(&kernels::Tally::no, &kernels::Tally::yes) &&
         comes_before(&kernels::Tally::yes, &kernels::Tally::no);
}

}  // namespace calsweep::analyses
