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
                                                 {"logit", 6},
                                                 {"logit", 9, true},
                                                 {"decades"},
                                                 {"decades", 0, true},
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

/// Continuous forecasts far into both tails, further for each model, with some of exactly 0 and 1.
Sample sample_of_tails() {
  Sample sample = random_sample(9000, 700, 1'000'000, 5);
  for (std::size_t row = 0; row < sample.probability.size(); ++row) {
    const double odds = std::pow(sample.probability[row] / (1.000001 - sample.probability[row]),
                                 1 + (sample.model[row].back() - '0') / 2.0);
    sample.probability[row] = row % 97 == 0 ? row % 2 : std::rint(1e9 * odds / (1 + odds)) / 1e9;
  }
  return sample;
}

TEST_P(Sweep, RulesForTheTailsFollowEachGroupsOwnReach) {
  const Sample sample = sample_of_tails();
  const std::vector<reference::Rule> rules = {{"logit", 12}, {"logit", 31, true}, {"decades"}};
  Plan plan = reference::plan_of(rules);
  plan.by = {"model"};
  plan.replicates = 0;
  const ExpectedSweep expected(sample, rules, plan);
  on_each([&](const Backend& backend) {
    expected.check(collect_tables(sample.arrays(), plan, one_thread(), &backend));
  });
}

TEST(SweptRules, DecadesEndWhereTheForecastsDoAndKeepTheirEmptyBins) {
  Sample sample;
  sample.probability = {0, 0.0005, 0.001, 0.95, 1};
  sample.outcome = {0, 0, 0, 1, 1};
  sample.question = {1, 2, 3, 4, 5};
  const Table bins = analyze_sample(sample, only_rule("decades")).tables.at("bins");
  EXPECT_EQ(bins.numbers("upper"), (std::vector{0.001, 0.01, 0.1, 0.5, 0.9, 1.0}));
  EXPECT_EQ(column_of(bins, "count"), (std::vector{3.0, 0.0, 0.0, 0.0, 0.0, 2.0}));
  sample.probability = {0, 0.3, 0.3, 0.3, 1};
  EXPECT_EQ(analyze_sample(sample, only_rule("logit:5")).tables.at("bins").rows(), 1U);
}

TEST_P(Sweep, KeptReplicatesAreThoseOfTheWeightedRows) {
  const Sample sample = random_sample(600, 80, 100, 3);
  const std::vector<reference::Rule> rules = {{"width", 4}, {"quantile", 9}, {"isotonic"}};
  Plan plan = reference::plan_of(rules);
  plan.replicates = 130;
  plan.keep_replicates = true;
  const std::vector<reference::Row> rows = reference::rows_of(sample, true);
  reference::Figures of_bins, of_rules;
  for (int replicate = 0; replicate < plan.replicates; ++replicate) {
    for (const reference::Rule& rule : rules) {
      const reference::Edges edges(rule, rows);
      std::vector<double> counts(edges.inner.size() + 1), forecasts = counts, events = counts;
      for (const reference::Row& row : rows) {
        const int weight = reference::weight(plan.seed, row.question, replicate);
        counts[edges.bin_of(row)] += weight;
        forecasts[edges.bin_of(row)] += weight * row.p();
        events[edges.bin_of(row)] += weight * row.outcome;
      }
      double error = 0;
      for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        error += std::fabs(events[bin] - forecasts[bin]);
        if (rule.kind != "width") continue;
        of_bins["count"].push_back(counts[bin]);
        of_bins["mean_probability"].push_back(forecasts[bin] / counts[bin]);
      }
      of_rules["replicate"].push_back(replicate + 1);
      of_rules["ece"].push_back(
          rule.kind == "isotonic" ? NAN : error / std::reduce(counts.begin(), counts.end()));
    }
  }
  on_each([&](const Backend& backend) {
    const Results results = collect_tables(sample.arrays(), plan, one_thread(), &backend);
    expect_columns(results.tables.at("replicates"), of_bins, 1e-9);
    expect_columns(results.tables.at("rule_replicates"), of_rules, 1e-6);
    EXPECT_EQ(results.tables.at("rule_replicates").rows(), 3U * plan.replicates);
    EXPECT_EQ(results.tables.at("rule_replicates").texts("rule")[4], "quantile:9");
  });
}

TEST(SweptRules, ManyGroupsOnShelvesEachGetTheTablesThatTheyHaveAlone) {
  Sample sample = random_sample(60'000, 3000, 1e6, 4);
  std::ranges::sort(sample.question);  // So that rows are stored in runs.
  for (std::size_t row = 0; row < sample.model.size(); ++row)
    sample.model[row] = fmt::format("m{}", row % 90);
  Plan plan = only_rule("quantile:5");
  plan.replicates = 50;
  Plan by_model = plan;
  by_model.by = {"model"};
  Resources resources = one_thread();
  resources.threads = 2;
  const Results grouped = analyze(sample.arrays(), by_model, resources);
  for (const std::string model : {"m0", "m47", "m9"}) {
    const Table own = rows_where(grouped.tables.at("bins"), "group", "model=" + model);
    const Table alone = analyze_sample(sample.of_model(model), plan).tables.at("bins");
    for (const char* column : {"count", "clusters", "gap", "rate_se"})
      EXPECT_EQ(column_of(own, column), column_of(alone, column)) << model << ", " << column;
  }
}

TEST_P(Sweep, AWholeThatIsSummedFromItsGroupsHasTheReplicatesThatItHasAlone) {
  const Sample sample = random_sample(5000, 900, 50, 8);
  Plan plan;
  plan.replicates = 200;
  plan.keep_replicates = true;
  const Results alone = analyze_sample(sample, plan);
  plan.by = {"model"};
  on_each([&](const Backend& backend) {
    const Results grouped = collect_tables(sample.arrays(), plan, one_thread(), &backend);
    for (const auto& [table, column] :
         {std::pair("replicates", "count"), {"replicates", "brier"}, {"rule_replicates", "ece"}}) {
      EXPECT_EQ(rows_where(grouped.tables.at(table), "group", "all").numbers(column),
                alone.tables.at(table).numbers(column));
    }
  });
}

}  // namespace
}  // namespace calsweep::test
