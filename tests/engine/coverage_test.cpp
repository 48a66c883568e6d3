// A quick form of bench/coverage_study.cpp. With 250 archives a share has a standard error of
// 1.4 points, which the bounds allow for.
#include <gtest/gtest.h>

#include "coverage_worlds.hpp"
#include "rival_worlds.hpp"

namespace calsweep::test {
namespace {

/// The widest that each interval may be, as a multiple of the ideal width: about 15% above
/// what it is. Thin bins are below 1, because a rate's interval stays inside 0 to 1.
struct Widest {
  double rate, band, ece, scores, paired_scores, paired_ece;
};

void expect_honest(const World& world, const Widest& widest) {
  const auto [shares, widths] = measure_coverage(world, 250, 256);
  for (const auto& [interval, most] : {std::pair("rate", widest.rate),
                                       {"band", widest.band},
                                       {"ece", widest.ece},
                                       {"brier", widest.scores},
                                       {"log_score", widest.scores},
                                       {"paired brier", widest.paired_scores},
                                       {"paired log_score", widest.paired_scores},
                                       {"paired ece", widest.paired_ece}}) {
    EXPECT_GE(shares.at(interval), 0.92) << interval;
    EXPECT_LE(widths.at(interval), most) << interval;
  }
  for (const char* test : {"p_value", "ks_p", "kuiper_p", "z"}) {
    EXPECT_LE(shares.at(test), 0.07) << test;
  }
}

TEST(Coverage, HoldsWithUnevenClusters) {
  expect_honest({Forecaster::same, 200, 5, true}, {.rate = 1.05,
                                                   .band = 1.55,
                                                   .ece = 1.95,
                                                   .scores = 1.2,
                                                   .paired_scores = 1.35,
                                                   .paired_ece = 4.1});
}
TEST(Coverage, HoldsWithThinBins) {
  expect_honest({Forecaster::fine, 300, 1, false, 1, 100}, {.rate = 0.75,
                                                            .band = 1.05,
                                                            .ece = 4.7,
                                                            .scores = 1.15,
                                                            .paired_scores = 1.35,
                                                            .paired_ece = 7.5});
}
TEST(Coverage, HoldsWithTimeBlocks) {
  expect_honest({Forecaster::blocks, 12, 200}, {.rate = 1.3,
                                                .band = 2.1,
                                                .ece = 1.95,
                                                .scores = 1.5,
                                                .paired_scores = 1.4,
                                                .paired_ece = 2.85});
}

TEST(Coverage, PairedScoresHoldWithOneEventExpected) {
  const auto [shares, widths] = measure_coverage({Forecaster::rare, 500, 2}, 100, 256);
  for (const char* interval : {"paired brier", "paired log_score"}) {
    EXPECT_GE(shares.at(interval), 0.92) << interval;
    EXPECT_LE(widths.at(interval), 1.6) << interval;
  }
}

TEST(Coverage, TheTruthSeldomLosesWhenEventsEndQuestionsEarly) {
  for (const auto& [measure, record] : measure_rival({Rival::biased, 100, 30}, 250)) {
    EXPECT_LE(record.truth_loses, 0.025) << measure;
    EXPECT_GE(record.coverage, 0.92) << measure;
  }
}

TEST(Coverage, ABadlyMiscalibratedSideDoesNotWidenPairedScores) {
  for (const Rival rival : {Rival::extreme, Rival::reckless}) {
    for (const auto& [measure, record] : measure_rival({rival, 500}, 250)) {
      EXPECT_GE(record.coverage, 0.92) << measure;
      EXPECT_LE(record.width, 1.3) << measure;
    }
  }
}

TEST(Coverage, TestsFindOverconfidence) {
  const auto shares = measure_coverage({Forecaster::same, 2000, 3, false, 0.6}, 30, 256).shares;
  for (const char* test : {"p_value", "ks_p", "kuiper_p", "z"}) {
    EXPECT_GE(shares.at(test), 0.9) << test;
  }
}

}  // namespace
}  // namespace calsweep::test
