// Edges, timelines and blends: their values by plain loops, and a quick form of their study.
#include <gtest/gtest.h>

#include "answers_study.hpp"

namespace calsweep::test::markets {
namespace {

/// The weighted mean of `value(row)` over the resolved rows that `keep` accepts.
double mean_where(const Sample& sample, const auto& keep, const auto& value) {
  double sum = 0, weight = 0;
  for (std::size_t row = 0; row < sample.outcome.size(); ++row) {
    if (sample.outcome[row] < 0 || !keep(row)) continue;
    sum += sample.weight[row] * value(row);
    weight += sample.weight[row];
  }
  return sum / weight;
}

double sign_of(double value) { return value > 1e-10 ? 1 : value < -1e-10 ? -1 : 0; }

struct WeightedAnswers : testing::Test {
  WeightedAnswers() {
    plan.weight = "weight";
    plan.baseline = "market";
    plan.deadline = "none";
    plan.replicates = 0;
  }
  [[nodiscard]] bool is_quoted(std::size_t row) const {
    return sample.market[row] > 0 && sample.market[row] < 1;
  }
  [[nodiscard]] double step(std::size_t row) const {
    return sample.probability[row] - sample.market[row];
  }
  [[nodiscard]] double surprise(std::size_t row) const {
    return sample.outcome[row] - sample.market[row];
  }

  Sample sample = with_decision_columns(random_sample(6000, 1500, 100, 5), 2);
  Plan plan = only_rule("width:10");
};

TEST_F(WeightedAnswers, EdgesAreThePlainMeans) {
  const Results results = analyze_sample(sample, plan);
  const auto has_edge = [&](std::size_t row) { return is_quoted(row) && sign_of(step(row)) != 0; };
  const Table& slices = results.tables.at("slices");
  EXPECT_NEAR(slices.numbers("claimed_edge")[0],
              mean_where(sample, has_edge, [&](auto row) { return std::abs(step(row)); }), 1e-9);
  EXPECT_NEAR(
      slices.numbers("observed_edge")[0],
      mean_where(sample, has_edge, [&](auto row) { return sign_of(step(row)) * surprise(row); }),
      1e-9);
  const Table& bins = results.tables.at("edge");
  ASSERT_EQ(bins.numbers("upper"),
            std::vector({-0.2, -0.1, -0.05, -0.02, 0.02, 0.05, 0.1, 0.2, 1.0}));
  for (std::size_t bin = 0; bin < bins.rows(); ++bin) {
    const auto is_in = [&](std::size_t row) {
      return is_quoted(row) && sign_of(step(row) - bins.numbers("lower")[bin]) > 0 &&
             sign_of(step(row) - bins.numbers("upper")[bin]) <= 0;
    };
    EXPECT_NEAR(bins.numbers("claimed")[bin],
                mean_where(sample, is_in, [&](auto row) { return step(row); }), 1e-9);
    EXPECT_NEAR(bins.numbers("observed")[bin],
                mean_where(sample, is_in, [&](auto row) { return surprise(row); }), 1e-9);
  }
}

TEST_F(WeightedAnswers, EmptyBinsOfTheEdgeStay) {
  sample.market = sample.probability;
  const Results results = analyze_sample(sample, plan);
  EXPECT_EQ(std::ranges::count(results.tables.at("edge").texts("support"), "empty"), 8);
  EXPECT_TRUE(std::isnan(results.tables.at("slices").numbers("observed_edge")[0]));
}

TEST_F(WeightedAnswers, SpansHoldTheForecastsOfTheirDays) {
  const Table spans = analyze_sample(sample, plan).tables.at("timeline");
  ASSERT_EQ(spans.texts("from"),
            (std::vector<std::string>{"2024-10-04T00:00:00Z", "2024-10-05T00:00:00Z",
                                      "2024-10-06T00:00:00Z", "2024-10-07T00:00:00Z"}));
  EXPECT_EQ(spans.texts("to")[0], "2024-10-04T23:59:59Z");
  for (std::size_t day = 0; day < spans.rows(); ++day) {
    const auto is_in = [&](std::size_t row) {
      return sample.time[row] == 86'400.0 * static_cast<double>(20'000 + day);
    };
    const auto gap = [&](std::size_t row) { return sample.outcome[row] - sample.probability[row]; };
    const auto side = [&](std::size_t row) { return sign_of(0.5 - sample.probability[row]); };
    EXPECT_NEAR(spans.numbers("mean_gap")[day], mean_where(sample, is_in, gap), 1e-9);
    EXPECT_NEAR(spans.numbers("overconfidence")[day],
                mean_where(
                    sample, [&](auto row) { return is_in(row) && side(row) != 0; },
                    [&](auto row) { return side(row) * gap(row); }),
                1e-9);
  }
}

TEST_F(WeightedAnswers, ABlendIsFittedOnEarlyRowsAndScoredOnLateOnes) {
  plan.recalibrate = true;
  plan.input.cluster = "none";
  for (std::size_t row = 0; row < sample.time.size(); ++row) {
    sample.time[row] = 86'400.0 * (row % 2 == 0 ? 20'000 : 20'001);
    sample.probability[row] = row % 3 == 0 ? 0.5 : sample.probability[row];
  }
  const auto quoted_in = [&](std::size_t half) {
    return [=, this](std::size_t row) { return is_quoted(row) && row % 2 == half; };
  };
  const double share =
      mean_where(sample, quoted_in(0), [&](auto row) { return step(row) * surprise(row); }) /
      mean_where(sample, quoted_in(0), [&](auto row) { return step(row) * step(row); });
  ASSERT_TRUE(share > 0 && share < 1) << share;
  const auto brier = [&](double own) {
    return mean_where(sample, quoted_in(1),
                      [&](auto row) { return std::pow(surprise(row) - own * step(row), 2); });
  };
  const Results results = analyze_sample(sample, plan);
  EXPECT_NEAR(results.tables.at("recalibration_maps").numbers("slope").back(), share, 1e-7);
  const Table& scores = results.tables.at("recalibration");
  ASSERT_EQ(scores.texts("method")[9], "blend");
  EXPECT_NEAR(scores.numbers("before")[9], brier(0), 1e-7);
  EXPECT_NEAR(scores.numbers("after")[9], brier(share), 1e-7);
  EXPECT_EQ(scores.numbers("baseline")[0], scores.numbers("before")[9]);
}

TEST_F(WeightedAnswers, CrossFittedRowsAreEachScoredOnce) {
  plan.recalibrate = true;
  sample.time.clear();
  for (const char* cluster : {"question", "none"}) {
    plan.input.cluster = cluster;
    const Results results = analyze_sample(sample, plan);
    const Table& scores = results.tables.at("recalibration");
    const Table& skill = results.tables.at("skill");
    EXPECT_NEAR(scores.numbers("before")[9], skill.numbers("baseline_score")[0], 1e-7);
    EXPECT_NEAR(scores.numbers("before")[10], skill.numbers("baseline_score")[1], 1e-7);
    EXPECT_EQ(scores.integers("test_clusters")[9], skill.integers("clusters")[0]);
    EXPECT_NEAR(scores.numbers("after")[9], skill.numbers("score")[0], 0.002);
  }
}

TEST(Edges, AreCoveredWithAndWithoutShocksAndNoNoisyBlendShips) {
  for (const Market& market : {stream(600), assets({.questions = 800})}) {
    const auto [shares, widths] = measure_edges({market}, 60);
    for (const char* interval : {"noisy", "bull", "real", "bins"}) {
      EXPECT_GE(shares.at(interval), 0.85) << interval;
      EXPECT_LE(widths.at(interval), 1.5) << interval;
    }
    EXPECT_LE(shares.at("blend ships"), 0.07);
  }
}

TEST(Changes, AreDatedAndShocksAreNone) {
  EXPECT_GE(
      measure_changes({stream(20'000)}, {honest, with_shift(0.6), 0.8}, 10).shares.at("dated"),
      0.9);
  EXPECT_LE(measure_changes({stream(1000)}, {with_slope(0.6)}, 100).shares.at("changed"), 0.06);
  EXPECT_LE(measure_changes({assets({})}, {}, 100).shares.at("changed"), 0.12);
  EXPECT_LE(measure_changes({unfinished(1500, 120), false}, {}, 20).shares.at("changed"), 0.1);
}

}  // namespace
}  // namespace calsweep::test::markets
