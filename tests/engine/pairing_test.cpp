// Which forecasts a comparison matches, on archives small enough to check on paper.
#include <gmock/gmock.h>

#include "calsweep/error.hpp"
#include "expect_rows.hpp"

namespace calsweep::test {
namespace {

using testing::Contains;

class Pairing : public testing::Test {
 protected:
  Pairing() { plan_.compare = "model"; }

  void say(const char* model, int question, double day, double probability, bool happened) {
    sample_.probability.push_back(probability);
    sample_.outcome.push_back(happened ? 1 : 0);
    sample_.question.push_back(question);
    sample_.model.emplace_back(model);
    sample_.time.push_back(1'704'067'200 + day * 86'400);
  }
  /// Both speak on day 1 of question 0, but never on one day of question 1.
  void say_on_shared_and_other_days() {
    say("a", 0, 0, 0.5, true), say("a", 0, 1, 0.8, true), say("a", 0, 1.9, 0.6, true);
    say("b", 0, 1.5, 0.9, true), say("b", 0, 2, 1, true);
    say("a", 1, 0, 0.4, false), say("a", 1, 1, 0.2, false);
    say("b", 1, 2, 0.1, false), say("b", 1, 3, 0.1, false), say("b", 1, 4, 0.1, false);
    say("a", 2, 0, 0.5, true);
  }

  Table pairs() { return analyze_sample(sample_, plan_).tables.at("comparisons"); }
  std::vector<std::string> findings() {
    return analyze_sample(sample_, plan_).tables.at("findings").texts("kind");
  }

  Sample sample_;
  Plan plan_ = only_rule("width:10");
};

TEST_F(Pairing, TakesTheDaysThatBothHaveOrElseTheWholeQuestion) {
  say_on_shared_and_other_days();
  expect_columns(pairs(),
                 {{"difference", {((0.10 - 0.01) + 2 * (0.10 - 0.01)) / 3}},
                  {"shared_clusters", {2}},
                  {"pairs", {3}},
                  {"pairs_apart", {2}},
                  {"first_matched", {4.0 / 6}},
                  {"second_matched", {4.0 / 5}}},
                 1e-12);
}

TEST_F(Pairing, FollowsTheColumnsThatAreNamed) {
  say_on_shared_and_other_days();
  plan_.pair_by = {"question", "time:day"};
  expect_columns(pairs(), {{"difference", {0.09}}, {"pairs", {1}}, {"pairs_apart", {0}}}, 1e-12);
  plan_.pair_by = {"question"};
  expect_columns(
      pairs(), {{"difference", {(0.15 - 0.005 + 0.09) / 2}}, {"pairs", {4}}, {"pairs_apart", {2}}},
      1e-12);
}

TEST_F(Pairing, RefusesColumnsThatCannotPair) {
  say_on_shared_and_other_days();
  for (const char* column : {"model", "outcome", "time:hour", "absent"}) {
    plan_.pair_by = {column};
    EXPECT_THROW(pairs(), InputError) << column;
  }
}

TEST_F(Pairing, TheQuestionMayHaveAnyName) {
  say_on_shared_and_other_days();
  Forecasts arrays = sample_.arrays();
  arrays[2].name = "market";
  plan_.question = "market";
  for (const auto& [cluster, count] : {std::pair("", 2.0), {"time:year", 1}}) {
    plan_.input.cluster = cluster;
    expect_columns(analyze(arrays, plan_, one_thread()).tables.at("comparisons"),
                   {{"pairs", {3}}, {"shared_clusters", {count}}}, 0);
  }
}

TEST_F(Pairing, NeedsNoReadableTime) {
  say_on_shared_and_other_days();
  sample_.time.clear();
  const std::vector<std::string> words(sample_.outcome.size(), "morning");
  Forecasts unreadable = sample_.arrays();
  unreadable.push_back({"time", std::span<const std::string>(words)});
  for (const Forecasts& arrays : {sample_.arrays(), unreadable}) {
    expect_columns(analyze(arrays, plan_, one_thread()).tables.at("comparisons"),
                   {{"pairs", {4}}, {"pairs_apart", {0}}}, 0);
  }
}

TEST_F(Pairing, SkippingHardQuestionsGainsNothing) {
  for (int question = 0; question < 240; ++question) {
    const bool hard = question % 2 == 0;
    say("a", question, 3 * question, hard ? 0.5 : 0.05, question % 4 == 0);
    if (!hard) say("b", question, 3 * question, 0.05, false);
  }
  plan_.input.cluster = "time:month";
  expect_columns(pairs(),
                 {{"difference", {0, 0, 0}},
                  {"p_value", {1, 1, 1}},
                  {"first_matched", {0.5}},
                  {"second_matched", {1}}},
                 0);
  EXPECT_THAT(findings(), Contains("unpaired"));
}

TEST_F(Pairing, JoiningLateOrRepeatingOneselfGainsNothing) {
  for (int question = 0; question < 40; ++question) {
    const bool happened = question % 3 == 0;
    const double late = happened ? 0.93 : 0.07;
    say("a", question, 0, 0.5, happened), say("a", question, 2, late, happened);
    for (const double day : {2.1, 2.2, 2.3}) say("b", question, day, late, happened);
  }
  expect_columns(pairs(), {{"difference", {0, 0, 0}}, {"p_value", {1, 1, 1}}, {"pairs", {40}}}, 0);
  EXPECT_THAT(findings(), Contains("unpaired"));
}

TEST_F(Pairing, TheSameRowsDifferAsTheirScoresDoAndStayInRange) {
  for (int question = 0; question < 20; ++question) {
    for (int row = 0; row < (question == 0 ? 300 : 1); ++row) {
      say("a", question, 0, question == 0 ? 0.8 : 0.1, false);
      say("b", question, 0, question == 0 ? 0.1 : 0.4, false);
    }
  }
  plan_.by = {"model"};
  const Results results = analyze_sample(sample_, plan_);
  const Table& table = results.tables.at("comparisons");
  for (const auto& [row, score] : {std::pair(0, "brier"), {1, "log_score"}}) {
    const std::vector<double>& scores = results.tables.at("slices").numbers(score);
    EXPECT_NEAR(table.numbers("difference")[row], scores[1] - scores[2], 1e-12);
  }
  expect_columns(table, {{"low", {-1}}, {"high", {1}}}, 0);
  EXPECT_GE(table.numbers("low")[2], -1);
  EXPECT_LE(table.numbers("high")[2], 1);
  EXPECT_THAT(findings(), testing::Not(Contains("unpaired")));
}

TEST_F(Pairing, ConfidentLossesCountInFullAndNoIntervalIsAPoint) {
  for (int question = 0; question < 500; ++question) {
    say("a", question, 0, 0.001, true), say("b", question, 0, 0.5, true);
  }
  const Table table = pairs();
  expect_columns(table, {{"difference", {0.748001, std::log(500), 0.499}}}, 1e-12);
  for (std::size_t row = 0; row < 3; ++row) {
    EXPECT_GT(table.numbers("high")[row] - table.numbers("low")[row], 1e-3) << row;
  }
}

TEST_F(Pairing, ACertainSideDoesNotWinBeforeAnyEventIsDue) {
  for (int question = 0; question < 200; ++question) {
    say("truth", question, 0, 0.005, false), say("certain", question, 0, 1e-6, false);
  }
  const Table table = pairs();
  EXPECT_GT(table.numbers("p_value")[0], 0.05);
  EXPECT_GT(table.numbers("p_value")[1], 0.05);
}

}  // namespace
}  // namespace calsweep::test
