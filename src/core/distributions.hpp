// Quantiles and tails. They pass through the C library, whose last bits differ between machines,
// so each is rounded to 10 significant digits.
#pragma once

namespace calsweep::inline core {

struct Interval {
  double low;
  double high;
};

double ten_digits(double value);

/// A two-sided test or interval at level `alpha`.
class Level {
 public:
  explicit Level(double alpha);

  [[nodiscard]] double alpha() const { return alpha_; }
  [[nodiscard]] double z() const { return z_; }
  /// Student's t in place of z.
  [[nodiscard]] double t(double freedom) const;

  /// For a rate seen in `count` trials, which need not be a whole number.
  [[nodiscard]] Interval wilson(double rate, double count) const;
  [[nodiscard]] Interval clopper_pearson(double rate, double count) const;

 private:
  [[nodiscard]] double lower_beta_quantile(double a, double b) const;

  double alpha_;
  double z_;
};

/// The chance that |t| is larger.
double student_p_value(double t, double freedom);
double normal_p_value(double z);
/// The chance that chi-squared is larger.
double chi_squared_p_value(double statistic, double freedom);
/// The chance that a beta variable is larger.
double beta_p_value(double share, double a, double b);
/// The chance that a Poisson count is as large or larger.
double poisson_p_value(double count, double mean);
/// The chances that Brownian motion on [0, 1] has a larger greatest size, and a larger range.
double ks_p_value(double statistic);
double kuiper_p_value(double statistic);

}  // namespace calsweep::inline core
