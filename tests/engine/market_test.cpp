// A quick form of bench/market_study.cpp. With 200 archives a share near 5% has a standard error of
// 1.5 points, and one near a half 3.5, which the bounds allow for.
#include <gtest/gtest.h>

#include "verdict_study.hpp"

namespace calsweep::test::markets {
namespace {

constexpr int kArchives = 200;

double share_of(const char* name, const VerdictWorld& world, int archives = kArchives) {
  return measure_verdicts(world, archives).shares.at(name);
}

TEST(Markets, ACalibratedForecasterIsSeldomAccused) {
  int world = 0;
  for (const Market& market : {uneven(300), hazards(100), rivals(50, 2, 20), ladders(100),
                               giants(1, 1000), months(12, 100, 0), rare(2000, 2)}) {
    const auto shares = measure_verdicts({market}, kArchives).shares;
    EXPECT_LE(shares.at("calibration_p"), 0.08) << world;
    EXPECT_LE(shares.at("dependent_clusters"), 0.17) << world++;
  }
}

TEST(Markets, IntervalsHoldWithRivalContractsAndAreNoWiderForTopics) {
  for (const Market& market : {rivals(60, 4, 10), topics()}) {
    const auto [shares, widths] = measure_intervals(market, 0.8, 0.2, kArchives);
    for (const auto& [interval, share] : shares) EXPECT_GE(share, 0.91) << interval;
    for (const char* interval : {"rate", "slope", "intercept", "paired brier"})
      EXPECT_LE(widths.at(interval), 1.45) << interval;
  }
}

TEST(Markets, EachKindOfGapIsFoundAndNamed) {
  EXPECT_GE(share_of("overconfident", {single(500), with_slope(0.7)}), 0.7);
  EXPECT_GE(share_of("leans_yes", {single(500), with_shift(0.3)}), 0.4);
  EXPECT_GE(share_of("local_gap", {single(1000), with_local_gap}), 0.5);
  EXPECT_GE(share_of("calibration_p", {topics(), with_slope(0.8)}), 0.9);
}

TEST(Markets, OpenQuestionsMakeNoGap) {
  for (const Market& market : {unfinished(1000, 60), mirrored(unfinished(1000, 60))}) {
    const auto shares = measure_verdicts({market}, 60).shares;
    EXPECT_GE(shares.at("unfinished"), 0.5);
    EXPECT_LE(shares.at("claim"), 0.05);
  }
  EXPECT_LE(share_of("claim", {unfinished(200, 60), honest, true}), 0.08);
  EXPECT_GE(share_of("miscalibrated", {unfinished(1000, 60), with_slope(0.6), true}, 40), 0.9);
}

TEST(Markets, ClustersThatMoveTogetherAreAllowedFor) {
  // Without the allowance, a quarter of the archives of either world are accused.
  const auto slow = measure_verdicts({months(36, 60, 0.7)}, 200).shares;
  EXPECT_GE(slow.at("dependent_clusters"), 0.65);
  EXPECT_LE(slow.at("calibration_p"), 0.18);
  const auto daily = measure_verdicts({daily_shocks(25, 0.2)}, 50).shares;
  EXPECT_GE(daily.at("dependent_clusters"), 0.9);
  EXPECT_LE(daily.at("calibration_p"), 0.08);
}

}  // namespace
}  // namespace calsweep::test::markets
