// Weighted figures against sums written out in long double.
#include <gmock/gmock.h>

#include "expect_rows.hpp"
#include "sample.hpp"

namespace calsweep::test {
namespace {

Plan weighted_plan(const char* cluster = "question") {
  Plan plan = only_rule("width:10");
  plan.weight = "weight";
  plan.input.cluster = cluster;
  plan.replicates = 128;
  return plan;
}

struct WeightedSums {
  long double weight = 0, said = 0, events = 0, brier = 0;
  double rows = 0;

  void add(double own, double probability, int outcome) {
    ++rows;
    weight += own;
    said += own * probability;
    events += own * outcome;
    brier += own * (probability - outcome) * (probability - outcome);
  }
  [[nodiscard]] double mean(long double sum) const { return static_cast<double>(sum / weight); }
};

void expect_weighted_means(const Sample& sample, const Plan& plan) {
  std::array<WeightedSums, 10> bins;
  WeightedSums whole;
  for (std::size_t row = 0; row < sample.outcome.size(); ++row) {
    if (sample.outcome[row] < 0) continue;
    const double said = sample.probability[row];
    const auto bin = static_cast<std::size_t>(std::max(std::ceil(said * 10 - 1e-9) - 1, 0.0));
    for (WeightedSums* sums : {&bins[bin], &whole})
      sums->add(sample.weight[row], said, sample.outcome[row]);
  }
  reference::Figures expected;
  std::vector<double> weights;
  double ece = 0;
  for (const WeightedSums& bin : bins) {
    expected["count"].push_back(bin.rows);
    expected["mean_probability"].push_back(bin.mean(bin.said));
    expected["event_rate"].push_back(bin.mean(bin.events));
    weights.push_back(static_cast<double>(bin.weight));
    ece += std::abs(whole.mean(bin.events - bin.said));
  }
  const Results results = analyze_sample(sample, plan);
  expect_columns(results.tables.at("bins"), expected, 1e-8);
  expect_column(results.tables.at("bins"), "weight", weights, {0, 1e-8});
  expect_columns(results.tables.at("rules"), {{"ece", {ece}}}, 1e-8);
  expect_columns(results.tables.at("slices"),
                 {{"brier", {whole.mean(whole.brier)}}, {"base_rate", {whole.mean(whole.events)}}},
                 1e-8);
}

TEST(Weights, AcrossTwelveOrdersOfMagnitudeGiveTheWeightedMeans) {
  for (const double steps : {100.0, 1e9}) {
    Sample sample = with_decision_columns(random_sample(9001, 700, steps, 1), 12);
    for (const char* cluster : {"question", "none"})
      expect_weighted_means(sample, weighted_plan(cluster));
    // Here a whole bin is light.
    for (std::size_t row = 0; row < sample.weight.size(); ++row) {
      sample.weight[row] =
          std::pow(10, 12 * sample.probability[row]) * static_cast<double>(1 + row % 3);
    }
    expect_weighted_means(sample, weighted_plan());
  }
}

void expect_same_figures(const Results& found, const Results& expected,
                         const std::map<std::string, std::vector<std::string>>& columns,
                         double within) {
  for (const auto& [table, names] : columns) {
    for (const std::string& name : names) {
      expect_column(found.tables.at(table), name, column_of(expected.tables.at(table), name),
                    {within, within});
    }
  }
}

TEST(Weights, HaveNoUnit) {
  Sample sample = with_decision_columns(random_sample(4001, 700, 100, 2), 2);
  const Results expected = analyze_sample(sample, weighted_plan());
  for (const double unit : {1e-30, 7.3e45}) {
    for (double& weight : sample.weight) weight *= unit;
    expect_same_figures(analyze_sample(sample, weighted_plan()), expected,
                        {{"bins", {"event_rate", "effective_count", "rate_low", "band_high"}},
                         {"rules", {"ece", "ece_low", "ece_noise"}},
                         {"slices", {"brier_low", "calibration_p", "slope", "slope_high", "auc"}}},
                        1e-5);
  }
}

TEST(Weights, ThatAreWholeGiveThePointEstimatesOfRepeatedRows) {
  Sample sample = with_decision_columns(random_sample(3001, 400, 100, 3), 0);
  std::vector<std::size_t> repeats;
  for (std::size_t row = 0; row < sample.weight.size(); ++row) {
    sample.weight[row] = static_cast<double>(row % 5);
    repeats.insert(repeats.end(), row % 5, row);
  }
  Plan plan = weighted_plan();
  plan.baseline = "market";
  const Results weighted = analyze_sample(sample, plan);
  plan.weight = "";
  expect_same_figures(
      weighted, analyze_sample(sample.picked(repeats), plan),
      {{"bins", {"mean_probability", "event_rate", "gap"}},
       {"rules", {"ece", "rmsce", "max_gap", "reliability", "resolution"}},
       {"slices", {"brier", "log_score", "mcb", "dsc", "auc", "mean_gap", "brier_skill"}},
       {"skill", {"score", "baseline_score", "blend"}}},
      1e-5);
}

TEST(Weights, OneHeavyRowLeavesABinSparse) {
  Sample sample = {std::vector(500, 0.5), {}};
  for (int row = 0; row < 500; ++row) sample.outcome.push_back(static_cast<std::int8_t>(row % 2));
  sample.weight.assign(500, 1);
  sample.weight[0] = 5000;
  const Table bins = analyze_sample(sample, weighted_plan("none")).tables.at("bins");
  EXPECT_EQ(bins.integers("count")[4], 500);
  EXPECT_NEAR(bins.numbers("effective_count")[4], 5499.0 * 5499 / (5000.0 * 5000 + 499), 1e-3);
  EXPECT_EQ(bins.texts("support")[4], "sparse");
  EXPECT_GT(bins.numbers("rate_high")[4], 0.5);
}

TEST(Weights, ABinThatWeighsNothingKeepsItsCountAndHasNoPoint) {
  Sample sample = {{0.15, 0.15, 0.85, 0.85}, {0, 1, 1, 1}};
  sample.weight = {0, 0, 2, 1};
  const Table bins = analyze_sample(sample, weighted_plan("none")).tables.at("bins");
  EXPECT_EQ(bins.integers("count")[1], 2);
  EXPECT_TRUE(std::isnan(bins.numbers("event_rate")[1]));
  EXPECT_EQ(bins.numbers("weight")[8], 3);
}

TEST(Weights, ThatAreMissingOrNegativeMakeARowInvalid) {
  for (const double wrong : {-1.0, std::nan(""), HUGE_VAL}) {
    Sample sample = {{0.2, 0.4, 0.6}, {0, 1, 1}};
    sample.weight = {1, wrong, 3};
    Plan plan = weighted_plan("none");
    EXPECT_THAT([&] { analyze_sample(sample, plan); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("weight")));
    plan.input.invalid = "skip";
    expect_columns(analyze_sample(sample, plan).tables.at("slices"),
                   {{"invalid", {1}}, {"base_rate", {0.75}}}, 1e-12);
  }
}

}  // namespace
}  // namespace calsweep::test
