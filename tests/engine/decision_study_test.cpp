// A quick form of bench/decision_study.cpp, whose bounds allow for the noise of so few archives.
#include "decision_study.hpp"

#include <gtest/gtest.h>

namespace calsweep::test::markets {
namespace {

TEST(DecisionStudy, WeightedIntervalsHold) {
  for (const bool by_cluster : {false, true}) {
    const auto shares = measure_weights(uneven(400), 1, by_cluster, 100).shares;
    EXPECT_GE(shares.at("rate"), 0.93);
    EXPECT_LE(shares.at("calibration_p"), 0.09);
    EXPECT_GE(shares.at("power"), 0.2);
  }
}

TEST(DecisionStudy, SkillAndTheBlendAreCoveredAndANoisyCopyAddsNothing) {
  const auto [shares, widths] = measure_skill(hazards(200), 0.5, 0.4, 150);
  for (const char* interval : {"brier", "log_score", "blend"})
    EXPECT_GE(shares.at(interval), 0.9) << interval;
  EXPECT_LE(widths.at("brier"), 1.4);
  EXPECT_LE(measure_skill(single(500), 0.5, 0, 150).shares.at("adds_to_baseline"), 0.08);
}

TEST(DecisionStudy, TheSearchSeldomInventsAGapAndFindsALargeOne) {
  EXPECT_LE(measure_search(uneven(600), 0, 150).shares.at("subgroup_gap"), 0.07);
  EXPECT_GE(measure_search(single(3000), 0.8, 40).shares.at("found"), 0.8);
}

TEST(DecisionStudy, EasyQuestionsWinNoLeaderboard) {
  for (const Answers answers :
       {Answers::half_at_random, Answers::worst_picks_easy, Answers::best_gets_hard}) {
    const auto shares = measure_leaderboard(single(600), 0.2, answers, 60).shares;
    EXPECT_GE(shares.at("may_be_best"), 0.93);
    EXPECT_LE(shares.at("worst first"), 0.05);
  }
}

TEST(DecisionStudy, TheMonitorSurvivesRepeatedLooksAndStillFindsAGap) {
  EXPECT_LE(measure_monitor(single(10), honest, 8, 60).shares.at("alarm"), 0.07);
  EXPECT_GE(measure_monitor(single(10), with_slope(0.6), 26, 30).shares.at("alarm"), 0.8);
}

TEST(DecisionStudy, PlansHaveAboutThePowerThatTheyPromise) {
  for (const auto& [test, power] : measure_plans(single, 100).shares) {
    EXPECT_GE(power, 0.62) << test;
    EXPECT_LE(power, 0.97) << test;
  }
}

}  // namespace
}  // namespace calsweep::test::markets
