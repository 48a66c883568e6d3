#include "core/figure_text.hpp"

#include <gtest/gtest.h>

namespace calsweep {
namespace {

TEST(FigureText, AnEstimateHasTheDecimalsOfItsInterval) {
  EXPECT_EQ(estimate_text(-6.4e-9, -0.0077, 0.0077), "0.000 [-0.008, 0.008]");
  EXPECT_EQ(estimate_text(-8e-5, -1e-4, -6e-5), "-0.000080 [-0.000100, -0.000060]");
  EXPECT_EQ(estimate_text(0.079, -0.067, 0.22, 2), "0.08 [-0.07, 0.22]");
}

TEST(FigureText, AnEndNeverRoundsToZeroOrOne) {
  EXPECT_EQ(interval_text(0.00004, 0.093), "[0.000040, 0.093]");
  EXPECT_EQ(interval_text(1.0021, 1.16, 2), "[1.0021, 1.16]");
  EXPECT_EQ(interval_text(0, 1), "[0.000, 1.000]");
}

}  // namespace
}  // namespace calsweep
