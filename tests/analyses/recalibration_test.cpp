#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analyses/recalibration/coarse_cells.hpp"
#include "analyses/recalibration/maps.hpp"
#include "input/source/time_text.hpp"
#include "pipeline/self_check.hpp"
#include "simulated_studies.hpp"

namespace calsweep {
namespace {

using namespace analyses;
using namespace apps;
using namespace input;
using namespace kernels;
using testing::Each;
using testing::ElementsAre;

Plan recalibrating() {
  Plan plan = quick_plan();
  plan.replicates = 0;
  plan.recalibrate = true;
  return plan;
}

struct RecalibrationTables {
  Table scores, maps;
};

RecalibrationTables recalibrated(const Forecasts& arrays, const Plan& plan, int threads = 1,
                                 std::uint64_t memory = std::uint64_t{1} << 30) {
  Resources resources;
  resources.device = "cpu";
  resources.threads = threads;
  resources.memory = memory;
  Results results = analyze(arrays, plan, resources);
  return {results.tables.at("recalibration"), results.tables.at("recalibration_maps")};
}

Forecasts without_time(Forecasts arrays) {
  std::erase_if(arrays, [](const ForecastColumn& column) { return column.name == "time"; });
  return arrays;
}

TEST(Recalibration, FindsTheGainAndRarelyInventsOne) {
  Simulation simulation = questions(8000);
  EXPECT_LE(share_of(40, simulation, recalibrating(), claims_any_gain), 0.05);
  Simulation rare = questions(500);
  rare.base_rate = 0.05;
  EXPECT_LE(share_of(100, rare, recalibrating(), claims_any_gain), 0.06);
  simulation.slope = {0.5};
  EXPECT_GE(share_of(10, simulation, recalibrating(), gains_in_row(0)), 0.9);
}

TEST(Recalibration, TheWrittenMapsGiveTheReportedScores) {
  Simulation simulation = questions(8000);
  simulation.slope = {0.5};
  simulation.shift = {0.3};
  SimulatedRows rows = simulate(simulation);
  // Questions last for a month, so that many straddle the split.
  for (std::size_t row = 0; row < rows.time.size(); row += 3) rows.time[row] += 30 * 86400;
  const auto [scores, maps] = recalibrated(rows.forecasts(), recalibrating());
  const double slope = maps.numbers("slope")[0];
  const double intercept = maps.numbers("intercept")[0];
  EXPECT_NEAR(slope, 0.5, 0.06);
  EXPECT_NEAR(intercept, 0.3, 0.1);

  const std::int64_t from = parse_time(scores.texts("held_out_from")[0]).value() / 1'000'000;
  std::set<std::int64_t> earlier;
  for (std::size_t row = 0; row < rows.time.size(); ++row) {
    if (rows.time[row] < from) earlier.insert(rows.question[row]);
  }
  EXPECT_EQ(scores.integers("train_clusters")[0], std::ssize(earlier));
  EXPECT_EQ(scores.integers("test_clusters")[0], 8000 - std::ssize(earlier));
  EXPECT_NEAR(earlier.size(), 4000, 20);

  const double count = 3 * static_cast<double>(8000 - earlier.size());
  double before = 0;
  double logistic_log_score = 0;
  double isotonic_brier = 0;
  for (std::size_t row = 0; row < rows.time.size(); ++row) {
    if (earlier.contains(rows.question[row])) continue;
    const double p = rows.probability[row];
    const double held = std::clamp(p, maps.numbers("lower")[0], maps.numbers("upper")[0]);
    const double q = 1 / (1 + std::exp(-slope * std::log(held / (1 - held)) - intercept));
    std::size_t step = 1;
    while (p > maps.numbers("upper")[step]) ++step;
    before += std::pow(p - rows.outcome[row], 2) / count;
    logistic_log_score -= std::log(rows.outcome[row] == 1 ? q : 1 - q) / count;
    isotonic_brier += std::pow(maps.numbers("recalibrated")[step] - rows.outcome[row], 2) / count;
  }
  EXPECT_NEAR(scores.numbers("before")[0], before, 1e-9);
  EXPECT_NEAR(scores.numbers("after")[1], logistic_log_score, 1e-8);
  EXPECT_NEAR(scores.numbers("after")[3], isotonic_brier, 1e-9);
}

TEST(Recalibration, IsTheSameForAnyOrderThreadsAndMemory) {
  Plan plan = recalibrating();
  plan.by = {"model"};
  for (const std::int64_t clusters : {0, 2000}) {
    Simulation simulation = questions(2000);
    simulation.questions = clusters;
    simulation.unresolved = 0.1;
    const SimulatedRows rows = simulate(simulation);
    simulation.shuffled = true;
    const SimulatedRows shuffled = simulate(simulation);
    for (const bool timed : {true, false}) {
      const auto arrays = [&](const SimulatedRows& all) {
        return timed ? all.forecasts() : without_time(all.forecasts());
      };
      const Table expected = recalibrated(arrays(rows), plan).scores;
      const Table found = recalibrated(arrays(shuffled), plan, 3, 200 << 20).scores;
      EXPECT_THAT(found.texts("split"), Each(timed ? "time" : "seeded"));
      ASSERT_EQ(found.rows(), 36U);
      EXPECT_EQ(pipeline::first_difference({{{"scores", found}}, {}}, {{{"scores", expected}}, {}}),
                std::nullopt);
    }
  }
}

TEST(Recalibration, SaysWhenThereAreTooFewClusters) {
  const SimulatedRows rows = simulate(questions(30));
  const RecalibrationTables result = recalibrated(rows.forecasts(), recalibrating());
  EXPECT_THAT(result.scores.texts("verdict"),
              testing::AllOf(testing::SizeIs(9), Each("too few clusters")));
  EXPECT_EQ(result.maps.rows(), 0U);
}

TEST(Recalibration, MapsNeverReachZeroOrOne) {
  const std::vector<Tick> ticks = {0, 400'000'000, kTicksInOne};
  const std::vector<Tally> separated = {{99, 0, 0}, {5, 5, 0}, {0, 99, 0}};
  const IsotonicMap isotonic = IsotonicMap::fit(ticks, separated);
  EXPECT_THAT(isotonic.values, ElementsAre(10'000'000, 500'000'000, 990'000'000));
  EXPECT_THAT(isotonic.uppers, ElementsAre(200'000'000, 700'000'000, kTicksInOne));
  const LogisticMap logistic = LogisticMap::fit(ticks, separated);
  EXPECT_GT(logistic(0), 0U);
  EXPECT_LT(logistic(kTicksInOne), kTicksInOne);

  const std::vector<Tick> one_value = {900'000'000};
  EXPECT_NEAR(LogisticMap::fit(one_value, std::vector<Tally>{{6000, 4000, 0}})(one_value[0]), 4e8,
              1e5);
}

TEST(Recalibration, FitsTheSameMapHoweverNarrowlyTheForecastsAreSpread) {
  // The true logits are -2, 0 and 2, and the forecasts' are `slope` times nearer to 0.
  const std::vector<Tally> tallies = {{881, 119, 0}, {500, 500, 0}, {119, 881, 0}};
  for (const double slope : {0.5, 1.0, 100.0, 10'000.0}) {
    const auto high = static_cast<Tick>(1e9 / (1 + std::exp(-2 / slope)));
    const std::vector<Tick> ticks = {kTicksInOne - high, kTicksInOne / 2, high};
    EXPECT_NEAR(LogisticMap::fit(ticks, tallies).slope / slope, 1, 0.002) << slope;
  }
}

TEST(Recalibration, KeepsFourDigitsOfTheDistanceFromZeroOrOne) {
  EXPECT_EQ(coarse_tick(123'456'789), 123'500'000U);
  EXPECT_EQ(coarse_tick(999'987'654), 999'987'650U);
  EXPECT_EQ(coarse_tick(9'999), 9'999U);
  EXPECT_EQ(coarse_tick(kTicksInOne), kTicksInOne);
}

}  // namespace
}  // namespace calsweep
