// A quick form of bench/coverage_study.cpp. With 250 archives a share has a standard error of
// 1.4 points, which the bounds allow for.
#include <gtest/gtest.h>

#include "coverage_worlds.hpp"

namespace calsweep::test {
namespace {

void expect_honest(const World& world) {
  const auto shares = measure_coverage(world, 250, 256);
  for (const char* interval : {"rate", "band", "ece", "brier", "log_score", "paired brier",
                               "paired log_score", "paired ece"}) {
    EXPECT_GE(shares.at(interval), 0.92) << interval;
  }
  for (const char* test : {"p_value", "ks_p", "kuiper_p", "z"}) {
    EXPECT_LE(shares.at(test), 0.07) << test;
  }
}

TEST(Coverage, HoldsWithUnevenClusters) { expect_honest({Forecaster::same, 200, 5, true}); }
TEST(Coverage, HoldsWithThinBins) { expect_honest({Forecaster::fine, 300, 1, false, 1, 100}); }
TEST(Coverage, HoldsWithTimeBlocks) { expect_honest({Forecaster::blocks, 12, 200}); }

TEST(Coverage, PairedScoresHoldWithOneEventExpected) {
  const auto shares = measure_coverage({Forecaster::rare, 500, 2}, 100, 256);
  EXPECT_GE(shares.at("paired brier"), 0.92);
  EXPECT_GE(shares.at("paired log_score"), 0.92);
}

TEST(Coverage, TestsFindOverconfidence) {
  const auto shares = measure_coverage({Forecaster::same, 2000, 3, false, 0.6}, 30, 256);
  for (const char* test : {"p_value", "ks_p", "kuiper_p", "z"}) {
    EXPECT_GE(shares.at(test), 0.9) << test;
  }
}

}  // namespace
}  // namespace calsweep::test
