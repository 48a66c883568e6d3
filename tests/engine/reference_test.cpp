// Every backend against the plain serial reference, on seeded inputs of awkward sizes.
#include "reference.hpp"

#include <fmt/core.h>

#include "expect_rows.hpp"
#include "pipeline/run_engine.hpp"
#include "tests/kernels/backends.hpp"

namespace calsweep::test {
namespace {

using namespace kernels;
using namespace pipeline;

struct Case {
  std::size_t rows;
  std::int64_t questions;
  double steps;
  reference::Rule rule;
  int replicates;

  [[nodiscard]] Plan plan() const {
    Plan plan;
    plan.bins = rule.name();
    plan.sweep = "width:2..12,quantile:2..12";
    plan.replicates = replicates;
    plan.seed = 0x1234'5678'9ABC'DEF0 + rows;
    return plan;
  }
};

const Case kCases[] = {{1, 1, 100, {"width", 3}, 7},
                       {2, 2, 100, {"quantile", 5, true}, 129},
                       {127, 31, 100, {"quantile", 7}, 1},
                       {1031, 257, 100, {"width", 20, true}, 641},
                       {999, 3, 10, {"distinct"}, 255},
                       {1500, 400, 1000, {"distinct", 0, true}, 9},
                       {6007, 1999, 1e9, {"quantile", 33, true}, 131},
                       {5003, 17, 1e9, {"width", 7}, 127},
                       {40'009, 99'999, 100, {"width", 10}, 17}};

class Reference : public EveryBackend {};

TEST_P(Reference, BinsAndReplicatesByCluster) {
  for (const Case& one : kCases) {
    SCOPED_TRACE(fmt::format("{} rows", one.rows));
    const Sample sample = random_sample(one.rows, one.questions, one.steps, one.rows);
    Plan plan = one.plan();
    for (const int replicates : {one.replicates, 0}) {
      plan.replicates = replicates;
      const reference::Binned expected = reference::bin(sample, one.rule, plan);
      on_each([&](const Backend& backend) {
        expect_rule(collect_tables(sample.arrays(), plan, one_thread(), &backend), "all", plan.bins,
                    expected);
      });
    }
  }
}

TEST_P(Reference, StatisticsThatNeedNoBins) {
  for (const auto& [rows, steps] : {std::pair(61, 10.0), {4099, 100.0}, {30'011, 1e9}}) {
    Sample sample = random_sample(rows, 50, steps, rows);
    // Thousands of ticks in each of a few pages.
    for (double& p : sample.probability) p = steps > 1000 ? 0.3 + p / 300 : p;
    Plan plan = only_rule("isotonic");
    plan.input.cluster = "none";
    plan.replicates = 0;
    const reference::Figures expected = reference::slice(sample);
    const reference::Figures blocks = reference::bin(sample, {"isotonic"}, plan).bins.numbers;
    on_each([&](const Backend& backend) {
      const Results results = collect_tables(sample.arrays(), plan, one_thread(), &backend);
      expect_columns(results.tables.at("slices"), expected, 1e-9);
      expect_columns(results.tables.at("bins"),
                     {{"upper", blocks.at("upper")},
                      {"count", blocks.at("count")},
                      {"on_edge", blocks.at("on_edge")},
                      {"unresolved", blocks.at("unresolved")}},
                     0);
    });
  }
}

TEST_P(Reference, TheVerdictsTestAndFit) {
  int in_far_tail = 0;
  for (const auto& [rows, questions, steps, squeeze] : {std::tuple(900, 600, 20.0, 0.6),
                                                        {1500, 40, 100.0, 0.7},
                                                        {6007, 3000, 1e9, 0.85},
                                                        {20'011, 25, 50.0, 0.8}}) {
    SCOPED_TRACE(fmt::format("{} rows", rows));
    Sample sample = random_sample(rows, questions, steps, rows);
    for (double& p : sample.probability) p = 0.5 + squeeze * (p - 0.5);
    Plan plan = only_rule("width:3");
    plan.replicates = 0;
    reference::Figures expected = reference::verdict(sample, 0.05);
    const double bound = std::min(1.0, 1.3 * expected.extract("least").mapped()[0]);
    in_far_tail += bound < 0.01 ? 1 : 0;
    // Continuous forecasts count at their strata's means.
    const bool pooled = steps > 1000;
    on_each([&](const Backend& backend) {
      const Table slices =
          collect_tables(sample.arrays(), plan, one_thread(), &backend).tables.at("slices");
      expect_columns(slices, expected, pooled ? 3e-4 : 1e-5);
      const double share = slices.numbers("calibration_p")[0] / bound;
      EXPECT_LE(share, pooled ? 1.1 : 1.001);
      EXPECT_GE(share, bound > 0.01 ? 0.4 : pooled ? 0.9 : 0.999);
    });
  }
  EXPECT_GE(in_far_tail, 2);
}

INSTANTIATE_TEST_SUITE_P(On, Reference, EveryBackend::names(), EveryBackend::name_of);

TEST(Definitions, SmoothEceIsItsOwnBandwidth) {
  for (const auto& [rows, steps] : {std::pair(9, 10.0), {300, 100.0}, {5000, 1e9}}) {
    const Sample sample = random_sample(rows, 1000, steps, rows);
    const double width =
        analyze_sample(sample, only_rule("width:2")).tables.at("slices").numbers("smooth_ece")[0];
    EXPECT_NEAR(reference::smoothed_error(sample, width), width, 2e-4) << rows;
  }
}

TEST(Definitions, TheDecompositionAddsUpToTheBrierScore) {
  const Results results = analyze_sample(random_sample(7001, 300, 1e9, 5), {});
  const Table& rules = results.tables.at("rules");
  const Table& slices = results.tables.at("slices");
  for (std::size_t row = 0; row < rules.rows(); ++row) {
    const auto part = [&](const char* name) { return rules.numbers(name)[row]; };
    EXPECT_NEAR(part("reliability") - part("resolution") + slices.numbers("uncertainty")[0] +
                    part("within_variance") - part("within_covariance"),
                slices.numbers("brier")[0], 1e-14);
  }
}

TEST(Definitions, DebiasedErrorTakesOutEachBinsNoise) {
  const Sample sample = {{0.2, 0.2, 0.2, 0.2, 0.2, 0.9}, {1, 1, 1, 1, 0, 0}};
  EXPECT_DOUBLE_EQ(
      analyze_sample(sample, only_rule("width:2")).tables.at("rules").numbers("debiased_rmsce")[0],
      std::sqrt(5.0 / 6 * (0.36 - 0.16 / 4)));
}

TEST(Definitions, KeptReplicatesAreTheWeightedScores) {
  for (const double steps : {100.0, 1e9}) {
    const Sample sample = random_sample(5003, 700, steps, 3);
    Plan plan = only_rule("width:1");
    plan.replicates = 130;
    plan.keep_replicates = true;
    reference::Figures expected;
    for (int replicate = 0; replicate < plan.replicates; ++replicate) {
      double count = 0, events = 0, brier = 0;
      for (const reference::Row& row : reference::rows_of(sample, true)) {
        const int weight = reference::weight(0, row.question, replicate);
        count += weight;
        events += weight * row.outcome;
        brier += weight * std::pow(row.outcome - row.p(), 2);
      }
      expected["event_rate"].push_back(events / count);
      expected["brier"].push_back(brier / count);
    }
    expect_columns(analyze_sample(sample, plan).tables.at("replicates"), expected,
                   steps > 100 ? 1e-4 : 1e-12);
  }
}

TEST(Definitions, ReplicatesByRowSpreadAsBinomialsDo) {
  for (const double steps : {20.0, 1e9}) {
    Plan plan;
    plan.input.cluster = "none";
    plan.replicates = 4000;
    const Table bins =
        analyze_sample(random_sample(30'000, 30'000, steps, 8), plan).tables.at("bins");
    for (std::size_t row = 0; row < bins.rows(); ++row) {
      const double rate = bins.numbers("event_rate")[row];
      const double error = std::sqrt(rate * (1 - rate) * bins.numbers("flip")[row]);
      EXPECT_NEAR(bins.numbers("rate_se")[row], error, 0.05 * error + 1e-12);
    }
  }
}

TEST(Definitions, AMatchCountsAsOftenAsItsSmallerSideHasRows) {
  // Question 3 is not shared. The first model forecast question 1 twice.
  const Sample sample = {{0.9, 0.7, 0.6, 0.2, 0.4, 0.5},
                         {1, 1, 1, 0, 0, 1},
                         {1, 1, 1, 2, 2, 3},
                         {"a", "a", "b", "a", "b", "a"}};
  Plan plan = only_rule("width:1");
  plan.sweep = "width:2,width:4";
  plan.compare = "model";
  const Table pairs = analyze_sample(sample, plan).tables.at("comparisons");
  EXPECT_EQ(pairs.texts("first")[0], "model=a");
  expect_columns(pairs,
                 {{"shared_clusters", {2, 2, 2}},
                  {"difference",
                   {((0.05 - 0.16) + (0.04 - 0.16)) / 2,
                    (std::log(0.6 / std::sqrt(0.63)) + std::log(0.6 / 0.8)) / 2, 0}},
                  {"low", {NAN, NAN, NAN}},
                  {"pairs", {2, 2, 2}},
                  {"first_matched", {0.75}},
                  {"rules_agreeing", {NAN, NAN, 1}},
                  {"rules", {NAN, NAN, 3}}},
                 1e-12);
}

}  // namespace
}  // namespace calsweep::test
