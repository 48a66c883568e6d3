// A quick form of bench/inference_study.cpp, whose bounds allow for the noise of so few archives.
#include <gtest/gtest.h>

#include "inference_study.hpp"
#include "snapshot_study.hpp"

namespace calsweep::test::markets {
namespace {

TEST(Shocks, AreAllowedForInEveryIntervalAtLittleCostInWidth) {
  for (const Market& market :
       {assets({.questions = 800}), loose_ladders(), coin_flips_among_others()}) {
    const auto [shares, widths] = measure_shocks({market}, 80);
    EXPECT_GE(shares.at("shared_shocks"), 0.9);
    EXPECT_LE(shares.at("miscalibrated"), 0.1);
    for (const char* interval : {"band", "rate", "mean_gap", "slope", "brier", "paired"})
      EXPECT_GE(shares.at(interval), 0.85) << interval;
    for (const auto& [interval, width] : widths) EXPECT_LE(width, 1.4) << interval;
  }
}

TEST(Shocks, NeedNoQuestionColumnAndCanBeTurnedOff) {
  ShockWorld world = {assets({.questions = 6000, .share = 1, .horizon = 1}), false, false};
  EXPECT_GE(measure_shocks(world, 60).shares.at("mean_gap"), 0.87);
  world.shocks = "none";
  EXPECT_LE(measure_shocks(world, 60).shares.at("mean_gap"), 0.8);
}

TEST(Shocks, AreSeldomFoundAmongIndependentQuestions) {
  EXPECT_LE(measure_shocks({stream(600, 30)}, 100).shares.at("shared_shocks"), 0.2);
}

TEST(Shocks, MakeNoFalseAnswers) {
  const auto shares = measure_answers_under_shocks({assets({})}, 50).shares;
  for (const char* interval : {"skill", "blend"}) EXPECT_GE(shares.at(interval), 0.85) << interval;
  for (const char* claim :
       {"adds_to_baseline", "subgroup_gap", "map", "gap finding", "any quarter", "any group"})
    EXPECT_LE(shares.at(claim), 0.1) << claim;
}

TEST(Shocks, OfOneElectionAreNamedBesideItsVerdict) {
  EXPECT_EQ(measure_shocks({elections(1)}, 10).shares.at("dependent_clusters"), 1);
}

TEST(Alarms, SurviveShocksAndCatchALateDrift) {
  EXPECT_LE(measure_alarms(assets({.questions = 800}), {}, 60, 40).shares.at("alarm"), 0.1);
  const Drift late = {honest, with_shift(-0.5), 0.87};
  EXPECT_GE(measure_alarms(stream(11'500), late, 1000, 20).shares.at("alarm"), 0.85);
}

TEST(Tolerance, PassesTheCalibratedAndNotThoseOnIt) {
  EXPECT_GE(measure_errors(stream(10'000), honest, 30).shares.at("within_tolerance"), 0.9);
  const auto shares = measure_errors(stream(10'000), with_shift(0.1), 40).shares;
  EXPECT_LE(shares.at("within_tolerance"), 0.1);
  EXPECT_GE(shares.at("error_bound"), 0.88);
  EXPECT_EQ(measure_errors(between(5000, 0.001, 0.03), with_shift(-1.1), 10)
                .shares.at("within_tolerance"),
            0);
}

TEST(Tails, RoundingIsNoFault) {
  const Distortion rounded = [](double chance) { return std::round(20 * chance) / 20; };
  EXPECT_EQ(measure_errors(polarised(2000), rounded, 40).shares.at("confident_errors"), 0);
}

TEST(Names, FollowConfidenceWhereverTheForecastsLie) {
  EXPECT_GE(
      measure_errors(between(2000, 0.01, 0.55), with_slope(0.75), 40).shares.at("overconfident"),
      0.6);
  EXPECT_GE(
      measure_errors(between(2000, 0.5, 0.99), with_shift(0.3), 20).shares.at("overconfident"),
      0.9);
  EXPECT_GE(measure_errors(between(2000, 0.01, 0.7), with_shift(-0.3), 20).shares.at("leans_no"),
            0.8);
}

TEST(Names, NoSkillNeedsEvidence) {
  EXPECT_EQ(measure_errors(between(500, 0.45, 0.55), honest, 60).shares.at("no_skill"), 0);
  EXPECT_GE(measure_errors(between(2000, 0.45, 0.55), with_slope(0.15), 10).shares.at("no_skill"),
            0.9);
}

TEST(Maps, ShipUnlessTheyAreStaleAndLeaveRightTailsAlone) {
  const auto mended = measure_maps(stream(4000), {with_slope(0.5), honest, 0.88}, 30).shares;
  EXPECT_LE(mended.at("ships"), 0.1);
  EXPECT_GE(mended.at("stale"), 0.6);
  const Distortion in_the_middle = [](double chance) {
    return std::abs(chance - 0.5) < 0.48 ? with_slope(0.5)(chance) : chance;
  };
  const auto lasting =
      measure_maps(with_tails(between(6000, 0.19, 0.81), 0.3, 0.01, true), {in_the_middle}, 20)
          .shares;
  EXPECT_GE(lasting.at("ships"), 0.9);
  EXPECT_NEAR(lasting.at("at 0.01"), 0.01, 0.003);
}

TEST(TheDateOfTheOutcomes, IsReadFromThem) {
  for (const Snapshot& world : {Snapshot{.collected = 270},
                                {.collected = 270, .lists_open_questions = false},
                                {.lists_open_questions = false, .has_mistyped_year = true}}) {
    const auto shares = measure_snapshots(world, 40).shares;
    EXPECT_LE(shares.at("miscalibrated"), 0.15);
    EXPECT_GE(shares.at("scored"), 0.8);
  }
  EXPECT_GE(measure_snapshots({.collected = 999, .voided = 0.1}, 20).shares.at("scored"), 0.99);
}

TEST(HeadStarts, WinNothingAndHideNoRealDifference) {
  for (const Race& race : {Race{0, 0.2}, Race{0, 0.2, 0}, Race{0, 0.2, 1, false}})
    EXPECT_LE(measure_race(race, 40).shares.at("second wins"), 0.1);
  EXPECT_GE(measure_race({1.2, 0.2}, 20).shares.at("first wins"), 0.7);
  EXPECT_LE(measure_race({0, 0}, 40).shares.at("head_start"), 0.05);
}

}  // namespace
}  // namespace calsweep::test::markets
