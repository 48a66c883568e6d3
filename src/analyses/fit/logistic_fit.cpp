#include "analyses/fit/logistic_fit.hpp"

#include <algorithm>
#include <cmath>

#include "core/portable_math.hpp"

namespace calsweep::analyses {
namespace {

/// What a line adds to a logit: `shift`, and `stretch` for each standard deviation from their mean.
struct Change {
  double shift = 0;
  double stretch = 0;
};

/// The penalised log score, and Newton's step from there.
struct Descent {
  double loss;
  Change step;
};

struct Regression {
  std::span<const double> logits;
  std::span<const kernels::Tally> tallies;
  double pull;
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

  [[nodiscard]] Descent descent_from(Change change) const {
    double loss = pull / 2 * (change.shift * change.shift + change.stretch * change.stretch);
    double by_shift = -pull * change.shift;
    double by_stretch = -pull * change.stretch;
    double shift_shift = pull;
    double shift_stretch = 0;
    double stretch_stretch = pull;
    for (std::size_t at = 0; at < tallies.size(); ++at) {
      const auto yes = static_cast<double>(tallies[at].yes);
      const auto no = static_cast<double>(tallies[at].no);
      const double standard = (logits[at] - mean) / deviation;
      const double logit = logits[at] + change.shift + change.stretch * standard;
      const double odds = portable_exp(-std::min(std::abs(logit), 600.0));
      const double likelier = 1 / (1 + odds);
      const double chance = logit > 0 ? likelier : odds * likelier;
      const double against = logit > 0 ? odds * likelier : likelier;
      loss += (yes + no) * portable_log(1 + odds) + (logit > 0 ? no : -yes) * logit;
      const double residual = yes * against - no * chance;
      const double weight = (yes + no) * chance * against;
      by_shift += residual;
      by_stretch += residual * standard;
      shift_shift += weight;
      shift_stretch += weight * standard;
      stretch_stretch += weight * standard * standard;
    }
    const double determinant = shift_shift * stretch_stretch - shift_stretch * shift_stretch;
    return {loss,
            {(stretch_stretch * by_shift - shift_stretch * by_stretch) / determinant,
             (shift_shift * by_stretch - shift_stretch * by_shift) / determinant}};
  }
};

}  // namespace

double logit_of(double probability) { return portable_log(probability / (1 - probability)); }

double logistic(double logit) { return 1 / (1 + portable_exp(-std::clamp(logit, -600.0, 600.0))); }

LogisticLine fit_logistic(std::span<const double> logits, std::span<const kernels::Tally> tallies,
                          double pull) {
  constexpr double kLongestStep = 4;  // Far from the best fit, Newton's steps are far too long.
  Regression regression = {logits, tallies, pull};
  regression.standardise();
  Change change;
  Descent descent = regression.descent_from(change);
  double share = 1;
  for (int round = 0; round < 200; ++round) {
    const double size = std::abs(descent.step.shift) + std::abs(descent.step.stretch);
    const double length = share * std::min(1.0, kLongestStep / size);
    const Change next = {change.shift + length * descent.step.shift,
                         change.stretch + length * descent.step.stretch};
    // A step this short leaves an error near its square.
    if (length * size < 1e-5) {
      change = next;
      break;
    }
    const Descent from_next = regression.descent_from(next);
    if (from_next.loss < descent.loss && std::isfinite(from_next.step.shift)) {
      change = next;
      descent = from_next;
      share = 1;
    } else {
      share /= 4;
    }
  }
  const double steepening = change.stretch / regression.deviation;
  return {1 + steepening, change.shift - steepening * regression.mean};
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
