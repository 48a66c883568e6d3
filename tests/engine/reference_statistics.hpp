// Textbook statistics for the reference. Quantiles are found by bisection, not by the product's
// library or expansions.
#pragma once

#include <vector>

namespace calsweep::test::reference {

double mean(const std::vector<double>& values);
/// With `lost` degrees of freedom.
double variance(const std::vector<double>& values, double lost);
/// Interpolated as NumPy does.
double quantile(std::vector<double> values, double share);

/// The sizes that a normal variable, and Student's t, exceed with chance `alpha`.
double normal_critical(double alpha);
double student_critical(double alpha, double freedom);
/// The chance that |t| is larger.
double student_tails(double t, double freedom);

/// Lower ends of two-sided intervals for a rate. An upper end is 1 less that of the non-events.
double wilson_low(double rate, double count, double alpha);
double clopper_pearson_low(double rate, double count, double alpha);

/// Holm's adjusted P-values. NaN is no test, and stays NaN.
std::vector<double> holm(const std::vector<double>& p_values);

}  // namespace calsweep::test::reference
