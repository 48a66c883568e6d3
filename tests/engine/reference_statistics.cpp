#include "reference_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace calsweep::test::reference {
namespace {

/// The chance that a beta variable is below x, by its hypergeometric series.
double beta_below(double x, double a, double b) {
  if (x > (a + 1) / (a + b + 2)) return 1 - beta_below(1 - x, b, a);
  double sum = 0;
  double term = 1;
  for (int n = 0; term > sum * 1e-16; ++n) {
    sum += term;
    term *= x * (a + b + n) / (a + 1 + n);
  }
  return sum / a *
         std::exp(a * std::log(x) + b * std::log1p(-x) + std::lgamma(a + b) - std::lgamma(a) -
                  std::lgamma(b));
}

/// The point between 0 and `high` from which `reached` holds.
double bisect(double high, const auto& reached) {
  double low = 0;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (reached(middle) ? high : low) = middle;
  }
  return high;
}

}  // namespace

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance(const std::vector<double>& values, double lost) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return std::ssize(values) > lost ? sum / (static_cast<double>(values.size()) - lost) : NAN;
}

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const double low = values[static_cast<std::size_t>(place)];
  return low + std::fmod(place, 1) * (values[static_cast<std::size_t>(std::ceil(place))] - low);
}

double normal_critical(double alpha) {
  return bisect(10, [&](double z) { return std::erfc(z / std::numbers::sqrt2) <= alpha; });
}

double student_tails(double t, double freedom) {
  return beta_below(freedom / (freedom + t * t), freedom / 2, 0.5);
}

double student_critical(double alpha, double freedom) {
  return bisect(1 / alpha, [&](double t) { return student_tails(t, freedom) <= alpha; });
}

double wilson_low(double rate, double count, double alpha) {
  const double z = normal_critical(alpha);
  return bisect(rate, [&](double p) { return rate - p <= z * std::sqrt(p * (1 - p) / count); });
}

double clopper_pearson_low(double rate, double count, double alpha) {
  const double events = rate * count;
  return bisect(rate, [&](double p) {
    return events == 0 || beta_below(p, events, count - events + 1) >= alpha / 2;
  });
}

std::vector<double> holm(const std::vector<double>& p_values) {
  std::vector<double> adjusted = p_values;
  for (const double p : p_values) {
    const auto untested = std::ranges::count_if(p_values, [&](double other) { return other >= p; });
    const double bound = std::min(1.0, static_cast<double>(untested) * p);
    for (std::size_t at = 0; at < p_values.size(); ++at) {
      if (p_values[at] >= p) adjusted[at] = std::max(adjusted[at], bound);
    }
  }
  return adjusted;
}

}  // namespace calsweep::test::reference
