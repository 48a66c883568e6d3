#include "apps/simulate/simulate.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tests/results/written_files.hpp"

namespace calsweep {
namespace {

using namespace apps;
using namespace results;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// The largest |z| of events against `chance`, over tenths of the axis, for independent rows.
template <class Chance>
double worst_z(const SimulatedRows& rows, const std::vector<double>& forecasts, Chance chance) {
  std::map<long, std::pair<double, double>> excess_and_variance;
  for (std::size_t row = 0; row < forecasts.size(); ++row) {
    const double expected = chance(row);
    auto& [excess, variance] = excess_and_variance[std::lround(forecasts[row] * 10)];
    excess += rows.outcome[row] - expected;
    variance += expected * (1 - expected);
  }
  double worst = 0;
  for (const auto& [tenth, sums] : excess_and_variance) {
    worst = std::max(worst, std::abs(sums.first) / std::sqrt(sums.second + 1e-9));
  }
  return worst;
}

Simulation independent_rows() {
  Simulation simulation;
  simulation.rows = 300'000;
  simulation.questions = 0;
  return simulation;
}

TEST(Simulate, ForecastsAndMarketAreCalibratedAtAnyRounding) {
  for (const double base_rate : {0.5, 0.2, 0.83}) {
    for (const std::optional<int> decimals : {std::optional(1), {2}, {}}) {
      Simulation simulation = independent_rows();
      simulation.base_rate = base_rate;
      simulation.decimals = decimals;
      simulation.margin = {0, 0.04};
      const SimulatedRows rows = simulate(simulation);
      for (const auto* column : {&rows.probability, &rows.market}) {
        EXPECT_LT(worst_z(rows, *column, [&](std::size_t row) { return (*column)[row]; }), 4);
      }
    }
  }
}

TEST(Simulate, SlopeShiftAndRegimeGiveTheStatedChance) {
  Simulation simulation = independent_rows();
  simulation.decimals.reset();
  simulation.slope = {1, 0.6, 1};
  simulation.shift = {-0.3};
  simulation.regime_shift = 0.7;
  simulation.regime_month = 3;
  const SimulatedRows rows = simulate(simulation);
  const auto chance = [&](std::size_t row) {
    const bool march = rows.time[row] >= 1'740'787'200 && rows.time[row] < 1'743'465'600;
    const double logit = std::log(rows.probability[row] / (1 - rows.probability[row]));
    return 1 / (1 + std::exp(-(rows.model[row] == "m2" ? 0.6 : 1) * logit + (march ? -0.4 : 0.3)));
  };
  EXPECT_LT(worst_z(rows, rows.probability, chance), 4);
  EXPECT_GT(worst_z(rows, rows.probability, [&](auto row) { return rows.probability[row]; }), 10);
  EXPECT_GE(std::ranges::min(rows.time), 1'735'689'600);
  EXPECT_LT(std::ranges::max(rows.time), 1'751'328'000);
}

TEST(Simulate, RowsOfAQuestionShareItsOutcomeButNotTheirForecast) {
  Simulation simulation;
  simulation.rows = 30'000;
  simulation.unresolved = 0.2;
  const SimulatedRows rows = simulate(simulation);
  int differing = 0;
  for (std::size_t row = 0; row < rows.outcome.size(); row += 3) {
    ASSERT_EQ(rows.question[row], rows.question[row + 2]);
    ASSERT_EQ(rows.outcome[row], rows.outcome[row + 2]);
    ASSERT_EQ(rows.time[row], rows.time[row + 2]);
    ASSERT_EQ(rows.model[row + 2], "m3");
    differing += rows.probability[row] != rows.probability[row + 2];
  }
  EXPECT_GT(differing, 9000);
  EXPECT_NEAR(std::ranges::count(rows.outcome, -1) / 30'000.0, 0.2, 0.02);
  EXPECT_EQ(rows.forecasts().size(), 6U);
}

TEST(Simulate, UnevenQuestionsAllHaveRowsAndShufflingOnlyReorders) {
  Simulation simulation;
  simulation.rows = 5003;
  simulation.questions = 1000;
  simulation.uneven = true;
  const SimulatedRows ordered = simulate(simulation);
  EXPECT_EQ(std::set(ordered.question.begin(), ordered.question.end()).size(), 1000U);
  EXPECT_GT(std::ranges::count(ordered.question, 0), 100);

  simulation.shuffled = true;
  const SimulatedRows shuffled = simulate(simulation);
  const auto as_set = [](const SimulatedRows& rows) {
    std::multiset<std::pair<std::int64_t, double>> set;
    for (std::size_t row = 0; row < rows.question.size(); ++row) {
      set.emplace(rows.question[row], rows.probability[row]);
    }
    return set;
  };
  EXPECT_FALSE(std::ranges::is_sorted(shuffled.question));
  EXPECT_TRUE(as_set(shuffled) == as_set(ordered));
}

TEST(Simulate, NamesTheWrongSetting) {
  const auto expect_refused = [](const char* option, auto change) {
    Simulation simulation;
    change(simulation);
    EXPECT_THAT([&] { simulate(simulation); }, ThrowsMessage<InputError>(HasSubstr(option)));
  };
  expect_refused("--rows", [](Simulation& wrong) { wrong.rows = 0; });
  expect_refused("--questions", [](Simulation& wrong) { wrong.questions = wrong.rows + 1; });
  expect_refused("--slope", [](Simulation& wrong) { wrong.slope = {NAN}; });
  expect_refused("--shift", [](Simulation& wrong) { wrong.shift = {0, 0, 0, 0}; });
  expect_refused("--start", [](Simulation& wrong) { wrong.start = "2025-02-30"; });
  expect_refused("--regime-month", [](Simulation& wrong) { wrong.regime_month = 7; });
  expect_refused("--margin", [](Simulation& wrong) { wrong.margin = {0.5}; });
}

using SimulatedArchive = WritesFiles;
using SimulatedArchiveDeathTest = WritesFiles;

TEST_F(SimulatedArchive, HoldsTheSameRowsInTheSameBytesOnAnyThreads) {
  Simulation simulation;
  simulation.rows = 300'001;
  simulation.shuffled = true;
  const SimulatedRows rows = simulate(simulation);
  for (const bool gzip : {false, true}) {
    ArchiveFormat format;
    format.gzip = gzip;
    write_simulated_archive(simulation, format, folder / "one.h5", true, 1);
    write_simulated_archive(simulation, format, folder / "three.h5", true, 3);
    EXPECT_TRUE(file_text(folder / "one.h5") == file_text(folder / "three.h5"));
    EXPECT_TRUE(read_numbers(folder / "one.h5", "probability") == rows.probability);
    EXPECT_TRUE(std::ranges::equal(read_numbers(folder / "one.h5", "outcome"), rows.outcome));
    EXPECT_TRUE(std::ranges::equal(read_numbers(folder / "one.h5", "question"), rows.question));
    EXPECT_TRUE(read_texts(folder / "one.h5", "model") == rows.model);
  }
}

TEST(Simulate, DailyPathsEndEarlyOnlyOnYesAndAreCalibratedOnceDue) {
  Simulation simulation;
  simulation.days = 10;
  simulation.questions = 30'000;
  simulation.models = 1;
  simulation.not_due = 0.25;
  simulation.decimals.reset();
  const SimulatedRows rows = simulate(simulation);
  const std::int64_t last = std::ranges::max(rows.time);
  SimulatedRows fifth_days;
  int not_due = 0, wrong_ends = 0;
  for (std::size_t row = 0; row < rows.time.size(); ++row) {
    const std::int64_t days_left = (rows.deadline[row] - rows.time[row]) / 86'400;
    const bool is_due = rows.deadline[row] <= last;
    not_due += !is_due && days_left == 10 ? 1 : 0;
    if (is_due && days_left == 6) {
      fifth_days.probability.push_back(rows.probability[row]);
      fifth_days.outcome.push_back(rows.outcome[row]);
    }
    if (row + 1 < rows.time.size() && rows.question[row + 1] == rows.question[row]) continue;
    const bool is_right =
        rows.outcome[row] == 1 || (is_due ? rows.outcome[row] == 0 && days_left == 1
                                          : rows.outcome[row] == -1 && rows.time[row] == last);
    wrong_ends += is_right ? 0 : 1;
  }
  EXPECT_EQ(not_due, 7500);
  EXPECT_EQ(wrong_ends, 0);
  const std::vector<double>& said = fifth_days.probability;
  EXPECT_LT(worst_z(fifth_days, said, [&](std::size_t row) { return said[row]; }), 4);
  simulation.days = 400;
  EXPECT_THAT([&] { simulate(simulation); }, ThrowsMessage<InputError>(HasSubstr("--months")));
}

TEST_F(SimulatedArchive, StoresStringIdsAndLeavesColumnsOut) {
  Simulation simulation;
  simulation.rows = 30;
  write_simulated_archive(simulation, {{"market"}, true, true, true}, folder / "a.h5", false, 1);
  const std::vector<std::string> ids = read_texts(folder / "a.h5", "question");
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 10U);
  EXPECT_THAT(ids[0], testing::MatchesRegex("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
  EXPECT_EQ(read_numbers(folder / "a.h5", "probability")[0],
            static_cast<float>(simulate(simulation).probability[0]));
  EXPECT_THROW(read_numbers(folder / "a.h5", "market"), std::runtime_error);
}

TEST_F(SimulatedArchive, ReplacesOnlyASyntheticArchiveAndOnlyWhenForced) {
  write_simulated_archive({}, {}, folder / "a.h5", false, 1);
  EXPECT_THAT([&] { write_simulated_archive({}, {}, folder / "a.h5", false, 1); },
              ThrowsMessage<InputError>(HasSubstr("add --force")));
  Hdf5Writer(folder / "real.h5").finish();
  EXPECT_THROW(write_simulated_archive({}, {}, folder / "real.h5", true, 1), InputError);
  EXPECT_THAT(names_in(folder), ElementsAre("a.h5", "real.h5"));
}

TEST_F(SimulatedArchiveDeathTest, AFullDiskLeavesNothing) {
  const auto write = [&] { write_simulated_archive({}, {}, folder / "a.h5", false, 1); };
  EXPECT_EXIT(exit_from_full_disk(100'000, write), testing::ExitedWithCode(1), "File too large");
  EXPECT_THAT(names_in(folder), ElementsAre());
}

}  // namespace
}  // namespace calsweep
