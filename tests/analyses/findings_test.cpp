#include <gmock/gmock.h>

#include "simulated_studies.hpp"

namespace calsweep {
namespace {

using namespace apps;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A column of the findings of one kind.
std::vector<std::string> of_kind(const Results& results, const char* kind, const char* column) {
  const Table& findings = results.tables.at("findings");
  std::vector<std::string> texts;
  for (std::size_t row = 0; row < findings.rows(); ++row) {
    if (findings.texts("kind")[row] == kind) texts.push_back(findings.texts(column)[row]);
  }
  return texts;
}

TEST(Findings, ACalibratedArchiveRarelyHasAGap) {
  Plan plan = quick_plan("month");
  plan.by = {"model"};
  EXPECT_LE(share_of(20, questions(12'000), plan, has_any_gap), 0.05);

  Simulation awkward = questions(300);
  awkward.rows = 9000;
  awkward.uneven = true;
  awkward.base_rate = 0.05;
  plan.bins = "quantile:10";
  EXPECT_LE(share_of(40, awkward, plan, has_any_gap), 0.05);
}

TEST(Findings, OverconfidenceIsARepeatedGapAlone) {
  Simulation simulation = questions(12'000);
  simulation.slope = {0.6};
  simulation.margin = {0.05};
  const auto repeats = has_only("repeated_gap in all");
  EXPECT_GE(share_of(10, simulation, quick_plan("month"), repeats), 0.9);

  const Results unsliced = analyzed(simulate(simulation), quick_plan());
  const Table& findings = unsliced.tables.at("findings");
  EXPECT_THAT(of_kind(unsliced, "repeated_gap", "evidence"),
              ElementsAre(HasSubstr("if the clusters are independent"),
                          HasSubstr("if the clusters are independent")));
  EXPECT_EQ(findings.texts("kind")[0], "overconfident");
  EXPECT_EQ(findings.texts("kind")[1], "confident_errors");
  EXPECT_THAT(findings.numbers("gap"), ElementsAre(testing::IsNan(), testing::IsNan(),
                                                   testing::Gt(0.05), testing::Lt(-0.05)));
  EXPECT_EQ(findings.numbers("lower")[2], 0);
  EXPECT_EQ(findings.numbers("upper")[3], 1);

  simulation.questions = 0;
  Plan no_bootstrap = quick_plan("month");
  no_bootstrap.replicates = 0;
  EXPECT_TRUE(repeats(analyzed(simulate(simulation), no_bootstrap)));
}

TEST(Findings, AShiftInOneMonthIsThatMonthsGapAlone) {
  Simulation simulation = questions(12'000);
  simulation.regime_shift = 0.7;
  simulation.regime_month = 4;
  EXPECT_GE(share_of(10, simulation, quick_plan("month"), has_only("period_gap in 2025-04")), 0.9);
}

TEST(Findings, APeriodWithNothingResolvedDoesNotHideAGap) {
  Simulation simulation = questions(4000);
  simulation.slope = {0.5};
  simulation.months = 2;
  SimulatedRows rows = simulate(simulation);
  constexpr std::int64_t kFebruary = 1'738'368'000;
  for (std::size_t row = 0; row < rows.time.size(); ++row) {
    if (rows.time[row] >= kFebruary) rows.outcome[row] = -1;
  }
  Plan plan = quick_plan("month");
  plan.deadline = "time";
  EXPECT_THAT(of_kind(analyzed(rows, plan), "repeated_gap", "evidence"),
              Contains(HasSubstr("if the clusters are independent")));
}

TEST(Findings, ASelectionGapNeedsAPopulationThatDiffers) {
  Simulation simulation = questions(6000);
  Plan plan = quick_plan();
  plan.population = {"second@1: model == 'm2'"};
  simulation.slope = {0.6};
  EXPECT_THAT(of_kind(analyzed(simulate(simulation), plan), "selection_gap", "group"), IsEmpty());
  simulation.slope = {1, 0.6, 1};
  EXPECT_THAT(of_kind(analyzed(simulate(simulation), plan), "selection_gap", "population"),
              Contains("second@1"));
}

/// Independent forecasts at one probability: `resolved` of them, `events` of which happened.
void add_rows(SimulatedRows& rows, double probability, int resolved, int events, int open = 0) {
  for (int row = 0; row < resolved + open; ++row) {
    rows.probability.push_back(probability);
    rows.outcome.push_back(static_cast<std::int8_t>(row >= resolved ? -1 : row < events));
    rows.model.emplace_back("m");
    rows.time.push_back(1'738'368'000);
    rows.market.push_back(0.5);
  }
}

TEST(Findings, AThinSampleSaysHowMuchMoreIsNeeded) {
  SimulatedRows rows;
  add_rows(rows, 0.1, 100, 10);
  add_rows(rows, 0.3, 100, 30);
  add_rows(rows, 0.6, 10, 6);
  Plan plan = quick_plan();
  plan.bins = "width:4";
  const Results results = analyzed(rows, plan);
  EXPECT_THAT(results.tables.at("findings").texts("evidence"),
              ElementsAre(HasSubstr("From 0.5 to 1, 1 bin is sparse and 1 empty")));
  EXPECT_THAT(
      of_kind(results, "sparse", "next_step"),
      ElementsAre("To judge those bins, collect about 420 more resolved forecasts like these."));
}

TEST(Findings, GapsThatCancelInABinMakeTheResultSensitive) {
  SimulatedRows rows;
  add_rows(rows, 0.1, 500, 150);
  add_rows(rows, 0.4, 500, 100);
  Plan plan = quick_plan();
  plan.bins = "width:2";
  plan.sweep = "width:1,width:4";
  EXPECT_THAT(of_kind(analyzed(rows, plan), "binning_sensitive", "evidence"),
              ElementsAre(HasSubstr("1 of 2 other rules disagrees: width:4.")));
}

TEST(Findings, CoverageIsUnevenWhenOneBinWaits) {
  SimulatedRows rows;
  add_rows(rows, 0.2, 100, 20, 300);
  add_rows(rows, 0.8, 100, 80, 25);
  EXPECT_THAT(
      of_kind(analyzed(rows, quick_plan()), "uneven_coverage", "evidence"),
      ElementsAre("25% of the forecasts from 0.1 to 0.2 are resolved, but 80% of those from "
                  "0.7 to 0.8."));
}

}  // namespace
}  // namespace calsweep
