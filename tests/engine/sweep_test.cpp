// The rows of every rule of a sweep, in every group, against the plain serial reference.
#include <numeric>
#include <set>

#include "expect_rows.hpp"
#include "pipeline/run_engine.hpp"
#include "tests/kernels/backends.hpp"

namespace calsweep::test {
namespace {

using namespace kernels;
using namespace pipeline;

/// The first is the primary. Some share bins, and `edges` has one that is empty on a coarse grid.
const std::vector<reference::Rule> kEveryKind = {{"quantile", 4},
                                                 {"width", 1},
                                                 {"width", 5},
                                                 {"width", 10},
                                                 {"width", 10, true},
                                                 {"quantile", 7, true},
                                                 {"edges", 0, false, {0.05, 0.501, 0.502, 0.9}},
                                                 {"isotonic"}};

/// What the reference expects of a plan that is grouped by model, or not at all.
class ExpectedSweep {
 public:
  ExpectedSweep(const Sample& sample, const std::vector<reference::Rule>& rules, const Plan& plan) {
    std::map<std::string, Sample> groups = {{"all", sample}};
    for (const std::string& model : std::set(sample.model.begin(), sample.model.end())) {
      if (!plan.by.empty()) groups["model=" + model] = sample.of_model(model);
    }
    for (const auto& [group, rows] : groups) {
      for (const reference::Rule& rule : rules) {
        groups_.push_back(group);
        rules_.push_back(rule.name());
        rows_.push_back(reference::bin(rows, rule, plan, rules[0]));
      }
    }
  }

  void check(const Results& results, const Tolerances& looser = {}) const {
    EXPECT_EQ(results.tables.at("rules").texts("group"), groups_);
    EXPECT_EQ(results.tables.at("rules").texts("rule"), rules_);
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      expect_rule(results, groups_[at], rules_[at], rows_[at], looser);
    }
  }

 private:
  std::vector<std::string> groups_;
  std::vector<std::string> rules_;
  std::vector<reference::Binned> rows_;
};

class Sweep : public EveryBackend {};

TEST_P(Sweep, EveryKindOfRuleInEveryGroup) {
  const Sample sample = random_sample(401, 90, 20, 1);
  std::vector<reference::Rule> rules = kEveryKind;
  rules.push_back({"distinct"});
  Plan plan = reference::plan_of(rules);
  plan.by = {"model"};
  plan.replicates = 67;
  plan.seed = 11;
  plan.confidence = 0.9;
  plan.min_support = 12;
  const ExpectedSweep expected(sample, rules, plan);
  on_each([&](const Backend& backend) {
    expected.check(collect_tables(sample.arrays(), plan, one_thread(), &backend));
  });
}

INSTANTIATE_TEST_SUITE_P(On, Sweep, EveryBackend::names(), EveryBackend::name_of);

void expect_sweep_by_model(const Sample& sample, const std::vector<reference::Rule>& rules,
                           int replicates) {
  Plan plan = reference::plan_of(rules);
  plan.by = {"model"};
  plan.replicates = replicates;
  ExpectedSweep(sample, rules, plan).check(analyze_sample(sample, plan));
}

TEST(SweptRules, ManyRulesOverQuestionsThatSpanBins) {
  std::vector<reference::Rule> rules;
  for (int count = 2; count <= 20; ++count) {
    rules.push_back({"width", count});
    rules.push_back({"quantile", count, count % 2 == 0});
  }
  expect_sweep_by_model(random_sample(1201, 150, 100, 2), rules, 33);
}

TEST(SweptRules, MoreReplicatesThanMeasureTheNoise) {
  expect_sweep_by_model(random_sample(307, 60, 100, 3), kEveryKind, 641);
}

TEST(SweptRules, ContinuousForecasts) {
  expect_sweep_by_model(random_sample(4001, 700, 1e9, 4), kEveryKind, 129);
}

TEST(SweptRules, GroupsWithFewQuestionsOrNoOutcomes) {
  Sample sample = random_sample(211, 80, 100, 5);
  for (std::size_t row = 0; row < sample.model.size(); ++row) {
    if (sample.question[row] < 4) sample.model[row] = "few";
    if (sample.outcome[row] < 0 && row % 2 == 0) sample.model[row] = "open";
  }
  expect_sweep_by_model(sample, kEveryKind, 50);
}

TEST(SweptRules, WithoutReplicates) {
  expect_sweep_by_model(random_sample(1009, 200, 100, 6), kEveryKind, 0);
}

// Rows have draws of their own, so they match clusters of one row only up to Monte Carlo noise.
TEST(SweptRules, ByRow) {
  Sample sample = random_sample(503, 503, 100, 7);
  std::iota(sample.question.begin(), sample.question.end(), 0);
  const std::vector<reference::Rule> rules = {{"width", 3}, {"width", 8}, {"quantile", 5, true}};
  Plan plan = reference::plan_of(rules);
  plan.input.cluster = "none";
  plan.replicates = 1500;
  ExpectedSweep(sample, rules, plan)
      .check(analyze_sample(sample, plan), {{"rate_se", {0, 0.12}},
                                            {"percentile_low", {0.015}},
                                            {"percentile_high", {0.015}},
                                            {"ece_noise", {0, 0.08}},
                                            {"ece_low", {0.01}},
                                            {"ece_high", {0.005}},
                                            {"p_value", {0.08}}});
}

TEST(SweptRules, LargestGapAndSparseBinsOfAWorkedExample) {
  // Under width:4 the bins hold 3, 0, 2 and 1 forecasts, with gaps of 7/30, -0.6 and 0.1.
  const Sample sample = {{0.1, 0.1, 0.1, 0.6, 0.6, 0.9}, {1, 0, 0, 0, 0, 1}};
  Plan plan = reference::plan_of({{"width", 4}, {"width", 2}});
  plan.min_support = 3;
  expect_columns(
      analyze_sample(sample, plan).tables.at("rules"),
      {{"max_gap", {0.6, 0.7 - 1.0 / 3}}, {"sparse_bins", {2, 0}}, {"empty_bins", {1, 0}}}, 1e-12);
}

}  // namespace
}  // namespace calsweep::test
