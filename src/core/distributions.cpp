#include "core/distributions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <charconv>
#include <cmath>
#include <numbers>

#include "core/portable_math.hpp"

namespace calsweep::inline core {
namespace {

namespace math = boost::math;
using InDoubles = math::policies::policy<math::policies::promote_double<false>>;
using Student = math::students_t_distribution<double, InDoubles>;

/// Large tables spend most of their time in exact quantiles. From these sizes up, expansions are
/// within a millionth of the interval's width.
constexpr double kManyDegrees = 100;
constexpr double kManyEvents = 50;

/// The first six cumulants of the logarithm of a gamma variable: the polygamma functions.
std::array<double, 6> log_gamma_cumulants(double x) {
  const double r = 1 / x;
  const double r2 = r * r;
  return {portable_log(x) - r / 2 - r2 * (1.0 / 12 - r2 / 120),
          r * (1 + r / 2 + r2 * (1.0 / 6 - r2 / 30)),
          -r2 * (1 + r + r2 * (0.5 - r2 / 6)),
          r2 * r * (2 + 3 * r + 2 * r2),
          -r2 * r2 * (6 + 12 * r + 10 * r2),
          r2 * r2 * r * (24 + 60 * r + 60 * r2)};
}

/// A beta variable's logit is a difference of two log gammas. This is its Cornish-Fisher expansion.
double expanded_beta_quantile(double a, double b, double z) {
  const auto of_a = log_gamma_cumulants(a);
  const auto of_b = log_gamma_cumulants(b);
  const double variance = of_a[1] + of_b[1];
  const double deviation = std::sqrt(variance);
  const double g1 = (of_a[2] - of_b[2]) / (variance * deviation);
  const double g2 = (of_a[3] + of_b[3]) / (variance * variance);
  const double g3 = (of_a[4] - of_b[4]) / (variance * variance * deviation);
  const double g4 = (of_a[5] + of_b[5]) / (variance * variance * variance);
  const double h2 = z * z - 1;
  const double h3 = z * h2 - 2 * z;
  const double h4 = z * h3 - 3 * h2;
  const double h5 = z * h4 - 4 * h3;
  const double w =
      z + g1 * h2 / 6 + (g2 * h3 / 24 - g1 * g1 * (2 * h3 + z) / 36) +
      (g3 * h4 / 120 - g1 * g2 * (h4 + h2) / 24 + g1 * g1 * g1 * (12 * h4 + 19 * h2) / 324) +
      (g4 * h5 / 720 - g2 * g2 * (3 * h5 + 6 * h3 + 2 * z) / 384 -
       g1 * g3 * (2 * h5 + 3 * h3) / 180 + g1 * g1 * g2 * (14 * h5 + 37 * h3 + 8 * z) / 288 -
       g1 * g1 * g1 * g1 * (252 * h5 + 832 * h3 + 227 * z) / 7776);
  return 1 / (1 + portable_exp(-(of_a[0] - of_b[0] + deviation * w)));
}

/// Sums sign * weight(j) * Q(multiple(j) * x), with Q the upper normal tail.
template <class Term>
double alternating_tail(double x, const Term& term) {
  if (std::isnan(x)) return x;
  if (x < 0.1) return 1;
  double sum = 0;
  for (int j = 1; j == 1 || j * x < 12; ++j) {
    const auto [weight, multiple] = term(j);
    sum += (j % 2 == 1 ? weight : -weight) * std::erfc(multiple * x / std::numbers::sqrt2) / 2;
  }
  return ten_digits(std::clamp(sum, 0.0, 1.0));
}

}  // namespace

double ten_digits(double value) {
  if (std::fabs(value) >= 1e-12 && std::fabs(value) < 1e10) {
    double scale = 1;
    while (std::fabs(value) * scale < 1e9) scale *= 10;
    return std::nearbyint(value * scale) / scale;
  }
  const std::string text = fmt::format("{:.9e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

Level::Level(double alpha)
    : alpha_(alpha), z_(ten_digits(std::numbers::sqrt2 * math::erfc_inv(alpha, InDoubles()))) {}

double Level::t(double freedom) const {
  if (freedom < kManyDegrees) return ten_digits(-math::quantile(Student(freedom), alpha_ / 2));
  const double s = z_ * z_;
  const double g1 = (s + 1) / 4;
  const double g2 = ((5 * s + 16) * s + 3) / 96;
  const double g3 = (((3 * s + 19) * s + 17) * s - 15) / 384;
  const double g4 = ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
  return z_ * (1 + (g1 + (g2 + (g3 + g4 / freedom) / freedom) / freedom) / freedom);
}

Interval Level::wilson(double rate, double count) const {
  const double pull = z_ * z_ / count;
  const double centre = rate + pull / 2;
  const double half = z_ * std::sqrt((rate * (1 - rate) + pull / 4) / count);
  return {rate == 0 ? 0 : std::max(0.0, (centre - half) / (1 + pull)),
          rate == 1 ? 1 : std::min(1.0, (centre + half) / (1 + pull))};
}

double Level::lower_beta_quantile(double a, double b) const {
  if (std::min(a, b) >= kManyEvents) return expanded_beta_quantile(a, b, -z_);
  // The quantile is near (alpha / 2)^(1 / a), which for a small `a` is too small to find.
  if (a * 200 < -portable_log(alpha_ / 2)) return 0;
  return math::ibeta_inv(a, b, alpha_ / 2, InDoubles());
}

Interval Level::clopper_pearson(double rate, double count) const {
  const double events = rate * count;
  const double others = count - events;
  return {ten_digits(lower_beta_quantile(events, others + 1)),
          ten_digits(1 - lower_beta_quantile(others, events + 1))};
}

double student_p_value(double t, double freedom) {
  if (std::isnan(t)) return t;
  return std::isinf(t) ? 0 : ten_digits(2 * math::cdf(Student(freedom), -std::fabs(t)));
}

double normal_p_value(double z) {
  return ten_digits(std::erfc(std::fabs(z) / std::numbers::sqrt2));
}

double chi_squared_p_value(double statistic, double freedom) {
  return ten_digits(math::gamma_q(freedom / 2, statistic / 2, InDoubles()));
}

double beta_p_value(double share, double a, double b) {
  return share < 1 ? ten_digits(math::ibetac(a, b, share, InDoubles())) : 0;
}

double poisson_p_value(double count, double mean) {
  return count > 0 ? ten_digits(math::gamma_p(count, mean, InDoubles())) : 1;
}

double ks_p_value(double statistic) {
  return alternating_tail(statistic, [](int j) { return std::pair(4, 2 * j - 1); });
}

double kuiper_p_value(double statistic) {
  return alternating_tail(statistic, [](int j) { return std::pair(8 * j, j); });
}

}  // namespace calsweep::inline core
