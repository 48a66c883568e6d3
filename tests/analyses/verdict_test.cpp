#include <gmock/gmock.h>

#include <algorithm>

#include "pipeline/self_check.hpp"
#include "simulated_studies.hpp"

namespace calsweep {
namespace {

using namespace apps;
using testing::Contains;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Column::Texts& kinds_in(const Results& results) {
  return results.tables.at("findings").texts("kind");
}
const Column::Texts& verdicts_in(const Results& results) {
  return results.tables.at("slices").texts("verdict");
}

Simulation daily_paths(std::int64_t count) {
  Simulation simulation;
  simulation.days = 30;
  simulation.questions = count;
  simulation.models = 1;
  simulation.months = 3;
  simulation.decimals.reset();
  return simulation;
}

TEST(Verdict, NamesTheShapeOfTheGap) {
  for (const auto& [slope, shift, kind] : {std::tuple(0.7, 0.0, "overconfident"),
                                           {1.5, 0, "underconfident"},
                                           {1, -0.3, "leans_yes"},
                                           {1, 0.3, "leans_no"}}) {
    Simulation simulation = questions(6000);
    simulation.slope = {slope};
    simulation.shift = {shift};
    simulation.margin = {0.02};
    const Results results = analyzed(simulate(simulation), quick_plan());
    EXPECT_THAT(verdicts_in(results), ElementsAre("miscalibrated"));
    EXPECT_EQ(kinds_in(results)[0], kind);
    EXPECT_THAT(results.tables.at("slices").numbers("slope"), ElementsAre(DoubleNear(slope, 0.1)));
    EXPECT_THAT(results.tables.at("slices").numbers("intercept"),
                ElementsAre(DoubleNear(shift, 0.1)));
  }
}

TEST(Verdict, NeedsNoBinsAndNoReplicates) {
  const SimulatedRows rows = simulate(questions(500));
  Plan plan = quick_plan();
  const Table first = analyzed(rows, plan).tables.at("slices");
  plan.bins = "quantile:3";
  plan.replicates = 0;
  plan.seed = 9;
  const Table second = analyzed(rows, plan).tables.at("slices");
  for (const char* column : {"calibration_p", "mean_gap_low", "slope_high", "detectable_gap"}) {
    EXPECT_EQ(first.numbers(column), second.numbers(column)) << column;
  }
}

TEST(Verdict, HalfOfTheErrorGoesToTheWholeArchive) {
  Simulation simulation = questions(3000);
  simulation.slope = {1, 0.6, 1};
  simulation.margin = {0.02};
  Plan plan = quick_plan();
  plan.by = {"model"};
  const Results results = analyzed(simulate(simulation), plan);
  const Table& slices = results.tables.at("slices");
  for (std::size_t row = 0; row < 4; ++row) {
    EXPECT_EQ(slices.numbers("calibration_p_adjusted")[row],
              std::min(1.0, (row == 0 ? 2 : 6) * slices.numbers("calibration_p")[row]));
  }
  EXPECT_THAT(verdicts_in(results),
              ElementsAre(testing::_, "no gap shown", "miscalibrated", "no gap shown"));
}

TEST(Verdict, TheDetectableGapShowsAboutFourTimesInFive) {
  Simulation simulation = questions(1000);
  simulation.margin = {0.05};
  const Table slices = analyzed(simulate(simulation), quick_plan()).tables.at("slices");
  // A small shift of the logit moves the mean by that times the mean of p (1 - p), the Brier score.
  simulation.shift = {slices.numbers("detectable_gap")[0] / slices.numbers("brier")[0]};
  const auto is_shown = [](const Results& results) {
    return verdicts_in(results)[0] == "miscalibrated";
  };
  EXPECT_NEAR(share_of(150, simulation, quick_plan(), is_shown), 0.82, 0.1);
}

TEST(Verdict, OneWrongCertaintyIsNotedButDecidesNothing) {
  for (const double least : {0.0, 0.004}) {
    Simulation simulation = questions(400);
    simulation.margin = {0.02};
    SimulatedRows rows = simulate(simulation);
    rows.probability[std::ranges::find(rows.outcome, 1) - rows.outcome.begin()] = least;
    Plan plan = quick_plan();
    plan.input.decimals = 2;
    const Results results = analyzed(rows, plan);
    EXPECT_THAT(verdicts_in(results), ElementsAre("no gap shown"));
    EXPECT_EQ(std::ranges::count(kinds_in(results), "certain_and_wrong"), least == 0 ? 1 : 0);
    EXPECT_EQ(results.record.notices.size(), least == 0 ? 0U : 1U);
  }
}

TEST(Verdict, AGapDoesNotPassForCorrelation) {
  Simulation simulation = questions(25'000);
  simulation.shift = {-0.45};
  SimulatedRows rows = simulate(simulation);
  for (auto& question : rows.question) question %= 12;
  const Table slices = analyzed(rows, quick_plan()).tables.at("slices");
  EXPECT_EQ(slices.texts("verdict")[0], "miscalibrated");
  EXPECT_LT(slices.numbers("mean_gap_high")[0] - slices.numbers("mean_gap_low")[0], 0.03);
}

TEST(Verdict, FewClustersHaveNoTest) {
  Simulation simulation = questions(9);
  simulation.rows = 9000;
  simulation.margin = {0.02};
  const Results results = analyzed(simulate(simulation), quick_plan());
  EXPECT_THAT(verdicts_in(results), ElementsAre("too few clusters"));
  for (const char* column : {"calibration_p", "mean_gap_low", "slope_low", "detectable_gap"}) {
    EXPECT_THAT(results.tables.at("slices").numbers(column), Each(testing::IsNan())) << column;
  }
}

TEST(Verdict, SwappedOutcomesAreCalledInverted) {
  SimulatedRows rows = simulate(questions(200));
  EXPECT_THAT(kinds_in(analyzed(rows, quick_plan())), Not(Contains("inverted")));
  for (std::int8_t& outcome : rows.outcome) outcome ^= 1;
  EXPECT_THAT(kinds_in(analyzed(rows, quick_plan())), Contains("inverted"));
}

TEST(Deadlines, WithoutThemAGapIsLeftToTheOpenQuestions) {
  Plan plan = quick_plan();
  plan.recalibrate = true;
  plan.deadline = "none";
  const Results results = analyzed(simulate(daily_paths(4000)), plan);
  EXPECT_THAT(verdicts_in(results), ElementsAre("unfinished"));
  EXPECT_THAT(kinds_in(results), Contains("open_questions"));
  EXPECT_THAT(kinds_in(results), Not(Contains("repeated_gap")));
  EXPECT_THAT(results.tables.at("findings").texts("next_step"), Each(Not(HasSubstr("ecalibrat"))));
  EXPECT_THAT(results.tables.at("recalibration").texts("verdict"), Not(Contains("better")));
}

TEST(Deadlines, ARowThatIsNotDueIsUnresolvedInEveryTable) {
  Simulation simulation = daily_paths(500);
  simulation.models = 2;
  SimulatedRows rows = simulate(simulation);
  Plan plan = quick_plan("month");
  plan.compare = "model";
  plan.recalibrate = true;
  plan.deadline = "deadline";
  plan.as_of = "2025-03-10";
  Results held = analyzed(rows, plan);
  constexpr std::int64_t kAsOf = 1'741'564'800;
  std::int64_t not_due = 0;
  for (std::size_t row = 0; row < rows.outcome.size(); ++row) {
    if (rows.deadline[row] > kAsOf && std::exchange(rows.outcome[row], -1) >= 0) ++not_due;
  }
  Results blanked = analyzed(rows, plan);
  EXPECT_EQ(held.tables.at("slices").integers("not_due")[0], not_due);
  EXPECT_THAT(blanked.tables.at("slices").integers("not_due"), Each(0));
  for (Results* results : {&held, &blanked}) {
    std::erase_if(results->tables.at("slices").columns,
                  [](const Column& column) { return column.name == "not_due"; });
  }
  EXPECT_EQ(pipeline::first_difference(held, blanked), std::nullopt);
}

TEST(Deadlines, RecalibrationLearnsTheSlopeAndNotWhoResolvedEarly) {
  Simulation simulation = daily_paths(3000);
  simulation.slope = {0.5};
  Plan plan = quick_plan();
  plan.deadline = "deadline";
  plan.recalibrate = true;
  EXPECT_GE(share_of(10, simulation, plan, gains_in_row(1)), 0.9);
}

}  // namespace
}  // namespace calsweep
