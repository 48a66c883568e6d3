// Skill, the search, first rows and the monitor, against their definitions written out.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "expect_rows.hpp"
#include "pipeline/self_check.hpp"
#include "sample.hpp"

namespace calsweep::test {
namespace {

Sample decision_sample() { return with_decision_columns(random_sample(6007, 900, 100, 4), 2); }

Plan quick_plan() {
  Plan plan = only_rule("width:10");
  plan.replicates = 64;
  return plan;
}

TEST(Baseline, ScoresTheRowsThatHaveBothAndMovesNoOtherFigure) {
  const Sample sample = decision_sample();
  double rows = 0, own = 0, theirs = 0, products = 0, squares = 0;
  for (std::size_t row = 0; row < sample.outcome.size(); ++row) {
    const double said = sample.probability[row], price = sample.market[row],
                 outcome = sample.outcome[row];
    if (outcome < 0 || std::isnan(price)) continue;
    ++rows;
    own += (said - outcome) * (said - outcome);
    theirs += (price - outcome) * (price - outcome);
    products += (outcome - price) * (said - price);
    squares += (said - price) * (said - price);
  }
  Plan plan = quick_plan();
  Results without = analyze_sample(sample, plan);
  plan.baseline = "market";
  Results with = analyze_sample(sample, plan);
  expect_columns(with.tables.at("skill"),
                 {{"rows", {rows}},
                  {"score", {own / rows}},
                  {"baseline_score", {theirs / rows}},
                  {"difference", {(own - theirs) / rows}},
                  {"skill", {1 - own / theirs}},
                  {"blend", {products / squares}}},
                 1e-6);
  for (Results* results : {&with, &without}) {
    std::erase_if(results->tables.at("slices").columns, [](const Column& column) {
      return column.name.find("edge") != std::string::npos;
    });
  }
  for (const char* table : {"bins", "rules", "slices"}) {
    EXPECT_EQ(pipeline::first_difference(Results{{{table, with.tables.at(table)}}, {}},
                                         Results{{{table, without.tables.at(table)}}, {}}),
              std::nullopt);
  }
}

TEST(Baseline, ACopyOfItIsNeitherBetterNorWorseAndAddsNothing) {
  Sample sample = decision_sample();
  sample.market = sample.probability;
  Plan plan = quick_plan();
  plan.baseline = "market";
  const Results results = analyze_sample(sample, plan);
  expect_columns(results.tables.at("skill"), {{"difference", {0, 0}}}, 1e-12);
  EXPECT_THAT(results.tables.at("findings").texts("kind"),
              testing::Not(testing::Contains(testing::HasSubstr("baseline"))));
}

TEST(Search, HasEveryValueAndEveryPairOfValues) {
  const Sample sample = decision_sample();
  struct Sums {
    double rows = 0, weight = 0, gap = 0;
  };
  std::map<std::string, Sums> expected;
  for (std::size_t row = 0; row < sample.outcome.size(); ++row) {
    if (sample.outcome[row] < 0) continue;
    const std::string topic = fmt::format("topic={}", sample.topic[row]),
                      model = "model=" + sample.model[row];
    for (const std::string& name : {topic, model, fmt::format("{};{}", topic, model)}) {
      ++expected[name].rows;
      expected[name].weight += sample.weight[row];
      expected[name].gap += sample.weight[row] * (sample.outcome[row] - sample.probability[row]);
    }
  }
  Plan plan = quick_plan();
  plan.search = {"topic", "model"};
  plan.weight = "weight";
  const Table found = analyze_sample(sample, plan).tables.at("subgroups");
  ASSERT_EQ(found.rows(), 4 + 3 + 12);
  for (const auto& [name, sums] : expected) {
    expect_columns(rows_where(found, "subgroup", name),
                   {{"count", {sums.rows}}, {"gap", {sums.gap / sums.weight}}}, 1e-6);
  }
}

TEST(First, KeepsEachQuestionsEarliestRowsForEachGroup) {
  const Sample sample = decision_sample();
  std::map<std::pair<std::int64_t, std::string>, double> earliest;
  const auto key_of = [&](std::size_t row) {
    return std::pair(sample.question[row], sample.model[row]);
  };
  for (std::size_t row = 0; row < sample.time.size(); ++row) {
    double& time = earliest.try_emplace(key_of(row), HUGE_VAL).first->second;
    time = std::min(time, sample.time[row]);
  }
  Plan plan = quick_plan();
  plan.by = {"model"};
  const Table expected = analyze_sample(sample.subset([&](std::size_t row) {
                           return sample.time[row] == earliest.at(key_of(row));
                         }),
                                        plan)
                             .tables.at("slices");
  plan.first = true;
  const Table slices = analyze_sample(sample, plan).tables.at("slices");
  for (const char* column : {"rows", "clusters", "brier"}) {
    EXPECT_EQ(column_of(rows_where(slices, "population", "first@v1"), column),
              column_of(expected, column));
  }
  EXPECT_EQ(slices.integers("rows")[0], 6007);
}

TEST(Monitor, IsTheMeanWealthOfItsBettorsOnFirstRows) {
  Sample sample;
  for (int row = 0; row < 200; ++row) {
    sample.question.push_back(row / 2);
    sample.probability.push_back(row % 2 == 0 ? 0.5 : 0.99);
    sample.outcome.push_back(static_cast<std::int8_t>(row < 140 ? 1 : 0));
    sample.time.push_back(1.7e9 + row % 2);
    sample.deadline.push_back(1.7e9 + 1);
  }
  // The lean pays 70 halves less 30, with a variance of a quarter each. The slope pays nothing.
  double wealth = 0.5;
  for (const auto& [stake, twelfths] :
       {std::pair(0.025, 1), {0.05, 1}, {0.1, 2}, {0.2, 3}, {0.4, 3}, {0.8, 2}})
    wealth += twelfths / 24.0 * std::cosh(20 * stake) * std::exp(-25 * stake * stake / 2);
  Plan plan = quick_plan();
  plan.deadline = "deadline";
  plan.as_of = "2030-01-01";
  plan.monitor = true;
  // Questions that were all open together could share one surprise.
  EXPECT_LT(analyze_sample(sample, plan).tables.at("slices").numbers("e_value")[0], 1);
  plan.shocks = "none";
  const Results results = analyze_sample(sample, plan);
  expect_column(results.tables.at("slices"), "e_value", {wealth * 2 / 3}, {0, 1e-5});
  EXPECT_THAT(results.tables.at("findings").texts("kind"), testing::Contains("alarm"));
}

TEST(Leaderboard, OnTheSameQuestionsIsTheDifferenceOfScores) {
  const Sample base = random_sample(3000, 2000, 100, 6);
  Sample sample;
  for (const auto& [model, shrunk] : {std::pair("timid", 0.2), {"honest", 1.0}, {"shy", 0.5}}) {
    for (std::size_t row = 0; row < base.outcome.size(); ++row) {
      sample.probability.push_back(0.5 + shrunk * (base.probability[row] - 0.5));
      sample.outcome.push_back(base.outcome[row]);
      sample.question.push_back(static_cast<std::int64_t>(row));
      sample.model.emplace_back(model);
    }
  }
  Plan plan = quick_plan();
  plan.by = {"model"};
  plan.compare = "model";
  const Results results = analyze_sample(sample, plan);
  const std::vector<double>& briers = results.tables.at("slices").numbers("brier");
  const Table board = rows_where(results.tables.at("leaderboard"), "group", "all");
  EXPECT_THAT(board.texts("side"),
              testing::ElementsAre("model=honest", "model=shy", "model=timid"));
  expect_columns(board,
                 {{"rank", {1, 2, 3}},
                  {"may_be_best", {1, 0, 0}},
                  {"behind_best", {0, briers[2] - briers[1], briers[3] - briers[1]}}},
                 1e-6);
}

}  // namespace
}  // namespace calsweep::test
