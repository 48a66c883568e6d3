// The table of comparisons against the plain serial reference.
#include <gmock/gmock.h>

#include <algorithm>

#include "expect_rows.hpp"
#include "pipeline/run_engine.hpp"
#include "reference_statistics.hpp"
#include "tests/kernels/backends.hpp"

namespace calsweep::test {
namespace {

using namespace kernels;
using namespace pipeline;

const std::vector<reference::Rule> kComparedRules = {
    {"quantile", 4}, {"width", 1}, {"width", 3}, {"width", 10, true}, {"distinct"}, {"isotonic"}};

/// Four sides that each skip a fifth of the questions and repeat some, and two with a few each.
/// Some questions are open, and some have mixed outcomes.
Sample rival_sides(int questions, std::uint64_t seed) {
  struct Side {
    const char* name;
    double boldness, shift;
    int first_question, end_question;
  };
  const Side sides[] = {{"true", 1, 0, 0, questions},    {"bold", 1.6, 0, 0, questions},
                        {"high", 1, 0.25, 0, questions}, {"timid", 0.6, 0, 0, questions},
                        {"early", 1, 0, 0, 7},           {"late", 1, -0.1, 7, 25}};
  std::mt19937_64 random(seed);
  const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
  Sample sample;
  for (int question = 0; question < questions; ++question) {
    const double chance = uniform();
    const double luck = uniform();
    for (const Side& side : sides) {
      if (question < side.first_question || question >= side.end_question) continue;
      for (double stay = 0.8; uniform() < stay; stay = 0.3) {
        const double p = 0.5 + side.boldness * (chance - 0.5) + side.shift + (uniform() - 0.5) / 5;
        const bool happened = (question % 6 == 0 ? uniform() : luck) < chance;
        sample.probability.push_back(std::clamp(std::round(p * 50) / 50, 0.0, 1.0));
        sample.outcome.push_back(static_cast<std::int8_t>(uniform() < 0.05 ? -1 : happened));
        sample.question.push_back(question);
        sample.model.emplace_back(side.name);
      }
    }
  }
  return sample;
}

Plan comparing(const std::vector<reference::Rule>& rules, int replicates) {
  Plan plan = reference::plan_of(rules);
  plan.compare = "model";
  plan.replicates = replicates;
  plan.seed = 5;
  return plan;
}

/// What the reference expects of one slice.
class ExpectedComparisons {
 public:
  ExpectedComparisons(const Sample& sample, const std::vector<reference::Rule>& rules,
                      const Plan& plan) {
    for (const char* measure : {"brier", "log_score", "ece"}) {
      measures_[measure] = reference::compare(sample, measure, rules, plan);
    }
  }

  void check(const Results& results, const std::string& group = "all") const {
    const Table slice = rows_where(results.tables.at("comparisons"), "group", group);
    for (const auto& [measure, rows] : measures_) {
      SCOPED_TRACE(testing::Message() << measure << " in " << group);
      const double rounding = 1e-7;
      const Tolerance of_p = {0, 200 * rounding};
      expect_rows(
          rows_where(slice, "measure", measure), rows,
          {{"low", {rounding}}, {"high", {rounding}}, {"p_value", of_p}, {"p_adjusted", of_p}});
    }
  }

 private:
  std::map<std::string, reference::Rows> measures_;
};

class Comparisons : public EveryBackend {};

TEST_P(Comparisons, SixSidesWithRowsMissing) {
  const Sample sample = rival_sides(71, 1);
  const Plan plan = comparing(kComparedRules, 67);
  const ExpectedComparisons expected(sample, kComparedRules, plan);
  on_each([&](const Backend& backend) {
    expected.check(collect_tables(sample.arrays(), plan, one_thread(), &backend));
  });
}

/// Each row is on one of three days around 1970, and each event has five questions.
Sample with_days_and_events(Sample sample) {
  std::mt19937_64 random(9);
  for (const std::int64_t question : sample.question) {
    sample.time.push_back(static_cast<double>(random() % (3 * 86'400)) - 86'400);
    sample.event.push_back(question / 5);
  }
  return sample;
}

TEST_P(Comparisons, DaysAreMatchedAndEventsResampled) {
  const Sample sample = with_days_and_events(rival_sides(150, 6));
  Plan plan = comparing(kComparedRules, 1);
  plan.input.cluster = "event";
  const ExpectedComparisons expected(sample, kComparedRules, plan);
  on_each([&](const Backend& backend) {
    expected.check(collect_tables(sample.arrays(), plan, one_thread(), &backend));
  });
}

INSTANTIATE_TEST_SUITE_P(On, Comparisons, EveryBackend::names(), EveryBackend::name_of);

TEST(ComparedSides, EachGroupHasItsOwnEdgesSidesAndAdjustment) {
  const Sample sample = rival_sides(401, 2);
  std::vector<std::int64_t> stage(sample.question.size());
  std::ranges::transform(sample.question, stage.begin(), [](auto q) { return q < 150 ? 1 : 2; });
  Forecasts arrays = sample.arrays();
  arrays.push_back({"stage", std::span<const std::int64_t>(stage)});
  Plan plan = comparing(kComparedRules, 257);
  plan.by = {"stage"};
  plan.confidence = 0.9;
  const Results results = analyze(arrays, plan, one_thread());
  ExpectedComparisons(sample, kComparedRules, plan).check(results);
  for (const int value : {1, 2}) {
    const Sample group = sample.subset([&](std::size_t row) { return stage[row] == value; });
    ExpectedComparisons(group, kComparedRules, plan)
        .check(results, "stage=" + std::to_string(value));
  }
}

TEST(ComparedSides, WithoutReplicatesOrUnderAnIsotonicPrimary) {
  const Sample sample = rival_sides(60, 3);
  for (const auto& [primary, replicates] :
       {std::pair(reference::Rule{"width", 5}, 0), {{"isotonic"}, 100}}) {
    const std::vector<reference::Rule> rules = {primary, {"quantile", 3}};
    const Plan plan = comparing(rules, replicates);
    ExpectedComparisons(sample, rules, plan).check(analyze_sample(sample, plan));
  }
}

TEST(ComparedSides, ACertainMistakeCostsItsWholeLogScoreInASmallSlice) {
  for (const int questions : {1, 200, 400, 600}) {
    Sample sample;
    for (int row = 0; row < 2 * questions; ++row) {
      sample.probability.push_back(row % 2 == 0 ? 0 : 0.5);
      sample.outcome.push_back(1);
      sample.question.push_back(row / 2);
      sample.model.emplace_back(row % 2 == 0 ? "certain" : "unsure");
    }
    SCOPED_TRACE(questions);
    expect_columns(analyze_sample(sample, comparing(kComparedRules, 0)).tables.at("comparisons"),
                   {{"difference", {0.75, std::log(0.5 / 1e-9)}}}, 1e-9);
  }
}

TEST(ComparedSides, ACopyDiffersByNothing) {
  const Sample original = rival_sides(60, 4).of_model("bold");
  Sample sample = original;
  for (std::size_t row = 0; row < original.outcome.size(); ++row) {
    sample.probability.push_back(original.probability[row]);
    sample.outcome.push_back(original.outcome[row]);
    sample.question.push_back(original.question[row]);
    sample.model.emplace_back("copy");
  }
  expect_columns(analyze_sample(sample, comparing(kComparedRules, 100)).tables.at("comparisons"),
                 {{"difference", {0, 0, 0}},
                  {"p_value", {1, 1, 1}},
                  {"p_adjusted", {1, 1, 1}},
                  {"rules_agreeing", {NAN, NAN, 6}}},
                 0);
}

TEST(ComparedSides, TheReferenceAdjustsAsHolmDoes) {
  // From the smallest: 5 x 0.01, then 4 x 0.011 raised to the one before, 3 x 0.1, and the cap.
  using testing::DoubleEq;
  EXPECT_THAT(
      reference::holm({0.1, NAN, 0.011, 0.7, 0.01, 0.6}),
      testing::ElementsAre(DoubleEq(0.3), testing::IsNan(), DoubleEq(0.05), 1, DoubleEq(0.05), 1));
}

}  // namespace
}  // namespace calsweep::test
