#include "core/distributions.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace calsweep {
namespace {

TEST(Distributions, CumulativeTailsAreThePublishedOnes) {
  EXPECT_NEAR(ks_p_value(4.274), 3.8e-5, 0.05e-5);
  EXPECT_NEAR(kuiper_p_value(5.186), 8.6e-7, 0.05e-7);
  EXPECT_NEAR(ks_p_value(0.11), 1, 1e-9);
  EXPECT_NEAR(kuiper_p_value(0.11), 1, 1e-9);
}

TEST(Distributions, StudentQuantilesInvertTheTailOnBothPaths) {
  for (const double alpha : {0.05, 1e-5}) {
    for (const double freedom : {1.0, 9.5, 99.0, 100.0, 1e6}) {
      EXPECT_NEAR(student_p_value(Level(alpha).t(freedom), freedom), alpha, 1e-5 * alpha);
    }
  }
}

double binomial_tail(int events, int count, double p) {
  double sum = 0;
  for (int k = events; k <= count; ++k) {
    sum += std::exp(std::lgamma(count + 1) - std::lgamma(k + 1) - std::lgamma(count - k + 1) +
                    k * std::log(p) + (count - k) * std::log1p(-p));
  }
  return sum;
}

TEST(Distributions, ClopperPearsonInvertsTheBinomialOnBothPaths) {
  for (const double alpha : {0.05, 1e-5}) {
    for (const auto& [events, count] :
         {std::pair(1, 3), {49, 99}, {50, 100}, {50, 9000}, {4000, 9000}}) {
      const Interval band =
          Level(alpha).clopper_pearson(static_cast<double>(events) / count, count);
      EXPECT_NEAR(binomial_tail(events, count, band.low), alpha / 2, 2e-4 * alpha) << events;
      EXPECT_NEAR(1 - binomial_tail(events + 1, count, band.high), alpha / 2, 2e-4 * alpha)
          << events;
    }
  }
}

TEST(Distributions, BandsExistForAnyEffectiveCount) {
  for (const double rate : {0.0, 1e-9, 1e-3, 0.03, 0.5, 1 - 1e-9, 1.0}) {
    for (const double count : {1.0, 1.01, 17.3, 1e5, 1e12}) {
      const Interval band = Level(1e-10).clopper_pearson(rate, count);
      EXPECT_LE(band.low, rate);
      EXPECT_GE(band.high, rate);
      EXPECT_TRUE(band.low >= 0 && band.high <= 1 && (band.low < band.high || count > 1e10));
    }
  }
}

TEST(Distributions, TenDigits) {
  EXPECT_EQ(ten_digits(0.12345678906), 0.1234567891);
  EXPECT_EQ(ten_digits(1.2345678904e-40), 1.234567890e-40);
  EXPECT_EQ(ten_digits(0), 0);
}

}  // namespace
}  // namespace calsweep
