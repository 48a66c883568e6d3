// Answers that can be worked out on paper, many of which other tools get wrong.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "core/ratios.hpp"
#include "engine/binning/profile.hpp"
#include "kernels/shared/sum_tallies.hpp"
#include "sample.hpp"

namespace calsweep::test {
namespace {

using namespace engine;
using namespace kernels;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;
using testing::ThrowsMessage;

Table table_of(const std::string& name, const Sample& sample, const std::string& rule) {
  return analyze_sample(sample, only_rule(rule)).tables.at(name);
}

std::vector<std::int64_t> filled_bins(const Table& bins) {
  std::vector<std::int64_t> numbers;
  for (std::size_t row = 0; row < bins.rows(); ++row) {
    if (bins.integers("count")[row] > 0) numbers.push_back(bins.integers("bin")[row]);
  }
  return numbers;
}

Sample repeated(std::size_t rows, double probability, std::size_t events) {
  Sample sample = {std::vector(rows, probability), std::vector<std::int8_t>(rows)};
  std::fill_n(sample.outcome.begin(), events, 1);
  return sample;
}

const Sample kWorked = {{0.10, 0.15, 0.20, 0.25, 0.30, 0.35, 0.40, 0.45, 0.80, 0.90},
                        {0, 0, 0, 0, 1, 0, 1, 1, 1, 1}};

TEST(KnownAnswers, WorkedExample) {
  Plan plan = only_rule("width:2");
  plan.sweep = "quantile:2,width:2";
  const Results results = analyze_sample(kWorked, plan);
  const Table& bins = results.tables.at("bins");
  EXPECT_THAT(bins.texts("rule"), ElementsAre("width:2", "width:2", "quantile:2", "quantile:2"));
  EXPECT_THAT(bins.integers("primary"), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(bins.texts("interval"), ElementsAre("[0, 0.5]", "(0.5, 1]", "[0, 0.3]", "(0.3, 1]"));
  EXPECT_THAT(bins.integers("count"), ElementsAre(8, 2, 5, 5));
  EXPECT_THAT(bins.numbers("mean_probability"), ElementsAre(0.275, 0.85, 0.2, 0.58));
  EXPECT_THAT(bins.numbers("event_rate"), ElementsAre(0.375, 1, 0.2, 0.8));
  EXPECT_THAT(bins.numbers("flip"), ElementsAre(0.125, 0.5, 0.2, 0.2));
  EXPECT_THAT(results.tables.at("rules").numbers("ece"), ElementsAre(0.11, 0.11));
}

TEST(KnownAnswers, ZeroIsInTheFirstBinUnderEitherClosure) {
  for (const char* rule : {"width:10", "width:10:left"}) {
    const Table bins = table_of("bins", {{0, 0.05}, {0, 1}}, rule);
    EXPECT_EQ(bins.integers("count")[0], 2);
    EXPECT_EQ(bins.numbers("mean_probability")[0], 0.025);
  }
}

TEST(KnownAnswers, OneIsInTheLastBinWhenLeftClosed) {
  const Results results = analyze_sample({{0.9, 1}, {1, 0}}, only_rule("width:10:left"));
  EXPECT_THAT(results.tables.at("bins").integers("count"),
              ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 2));
  EXPECT_EQ(results.tables.at("bins").texts("interval")[9], "[0.9, 1]");
  EXPECT_EQ(results.tables.at("rules").numbers("ece")[0], 0.45);
  EXPECT_EQ(results.tables.at("slices").integers("certain_and_wrong")[0], 1);
}

TEST(KnownAnswers, RoundForecastsLieOnEdgesInEitherPrecision) {
  const Sample sample = {{0.3, 0.6, 0.7}, {0, 1, 1}};
  const std::vector<float> narrow = {0.3F, 0.6F, 0.7F};
  Forecasts as_floats = sample.arrays();
  as_floats[0].values = std::span<const float>(narrow);
  for (const Forecasts& arrays : {sample.arrays(), as_floats}) {
    EXPECT_THAT(filled_bins(analyze(arrays, only_rule("width:10")).tables.at("bins")),
                ElementsAre(3, 6, 7));
    EXPECT_THAT(filled_bins(analyze(arrays, only_rule("width:10:left")).tables.at("bins")),
                ElementsAre(4, 7, 8));
  }
}

TEST(KnownAnswers, TiesAreNeverSplit) {
  const Table rules = table_of("rules", repeated(6, 0.7, 3), "quantile:3");
  EXPECT_EQ(rules.integers("bins_requested")[0], 3);
  EXPECT_EQ(rules.integers("bins")[0], 1);
  EXPECT_EQ(rules.numbers("ece")[0], 0.2);
  EXPECT_EQ(table_of("rules", repeated(10'000, 0.5, 5000), "quantile:2").numbers("ece")[0], 0);

  Sample tied = {{0.1, 0.1, 0.1, 0.1, 0.5, 0.5, 0.5, 0.5, 0.9, 0.9}, std::vector<std::int8_t>(10)};
  for (int turn = 0; turn < 5; ++turn) {
    std::shuffle(tied.probability.begin(), tied.probability.end(), std::mt19937(turn));
    EXPECT_THAT(table_of("bins", tied, "quantile:4").integers("count"), ElementsAre(4, 4, 2));
  }
}

TEST(KnownAnswers, EmptyBinsStay) {
  const Table bins = table_of("bins", {{0.05, 0.95}, {0, 1}}, "width:10");
  ASSERT_EQ(bins.rows(), 10);
  EXPECT_EQ(std::ranges::count(bins.texts("support"), "empty"), 8);
  for (const char* column :
       {"mean_probability", "event_rate", "rate_low", "band_high", "rate_se"}) {
    EXPECT_THAT(std::vector(&bins.numbers(column)[1], &bins.numbers(column)[9]), Each(IsNan()));
  }
}

TEST(KnownAnswers, GapsUseTheMeanForecastAndNotTheMidpoint) {
  EXPECT_EQ(table_of("bins", repeated(5, 0.2, 1), "width:10").numbers("gap")[1], 0);
  EXPECT_EQ(table_of("slices", repeated(5, 0.2, 1), "width:10").numbers("brier")[0], 0.16);
}

TEST(KnownAnswers, LabelsAreNotInferred) {
  const Table slices = table_of("slices", {{0.9, 0.8}, {1, 1}}, "width:10");
  EXPECT_EQ(slices.numbers("base_rate")[0], 1);
  EXPECT_EQ(slices.numbers("brier")[0], 0.025);
}

TEST(KnownAnswers, UnresolvedForecastsAreCountedApart) {
  const Table bins = table_of("bins", {{0.61, 0.69, 0.63}, {1, -1, 0}}, "width:10");
  EXPECT_EQ(bins.integers("count")[6], 2);
  EXPECT_EQ(bins.integers("unresolved")[6], 1);
  EXPECT_EQ(bins.numbers("mean_probability")[6], 0.62);
  EXPECT_EQ(bins.numbers("event_rate")[6], 0.5);
}

TEST(KnownAnswers, AnArchiveWithNothingResolvedStillHasItsTables) {
  Plan plan;
  plan.sweep = "quantile:4,distinct,isotonic";
  const Results results = analyze_sample({{0.2, NAN}, {-1, 0}, {1, 2}}, plan);
  EXPECT_THAT(results.tables.at("rules").integers("bins"), ElementsAre(10, 1, 1, 1));
  EXPECT_THAT(results.tables.at("rules").numbers("ece"), Each(IsNan()));
  EXPECT_THAT(results.tables.at("slices").integers("missing"), ElementsAre(1));
  EXPECT_THAT(results.tables.at("slices").numbers("coverage"), ElementsAre(0));
}

TEST(KnownAnswers, AnIntervalNeverHasZeroWidth) {
  const Table bins = table_of("bins", repeated(5, 0.95, 5), "width:10");
  EXPECT_NEAR(bins.numbers("rate_low")[9], 0.5655, 5e-5);
  EXPECT_EQ(bins.numbers("rate_high")[9], 1);
}

TEST(KnownAnswers, TwentyTrueNearCertaintiesAreNoEvidence) {
  const Table rules = table_of("rules", repeated(20, 0.99, 20), "width:10");
  EXPECT_GT(rules.numbers("p_value")[0], 0.5);
  EXPECT_EQ(rules.numbers("ece_low")[0], 0);
}

TEST(KnownAnswers, OneClusterSupportsNothing) {
  const Results results = analyze_sample(random_sample(500, 1, 100, 1), only_rule("width:10"));
  EXPECT_THAT(results.tables.at("bins").texts("support"), Each("sparse"));
  EXPECT_THAT(results.tables.at("bins").numbers("effective_count"), Each(1));
  EXPECT_THAT(results.tables.at("rules").numbers("p_value"), Each(IsNan()));
  EXPECT_THAT(results.tables.at("slices").numbers("brier_low"), Each(IsNan()));
}

TEST(KnownAnswers, EqualClustersWithOneOutcomeCountOnceEach) {
  // Many small clusters, and a few whose pairs of forecasts pass 2^32.
  for (const auto& [questions, size] : {std::pair(70'000, 2), {40, 512}, {40, 514}, {4, 70'000}}) {
    Sample sample;
    for (int row = 0; row < questions * size; ++row) {
      sample.probability.push_back(row % 2 == 0 ? 0.42 : 0.420001);
      sample.outcome.push_back(static_cast<std::int8_t>(row / size % 2));
      sample.question.push_back(row / size);
    }
    Plan plan = only_rule("width:1");
    plan.replicates = 0;
    const Table bins = analyze_sample(sample, plan).tables.at("bins");
    EXPECT_THAT(bins.integers("clusters"), ElementsAre(questions));
    EXPECT_THAT(bins.numbers("effective_count"),
                ElementsAre(DoubleNear(questions, 1e-6 * questions)));
  }
}

TEST(KnownAnswers, TwoThirdsLiesOnTheEdgeTwoThirds) {
  const Table bins = table_of("bins", {{2.0 / 3}, {1}}, "width:3");
  EXPECT_THAT(bins.integers("count"), ElementsAre(0, 1, 0));
  EXPECT_THAT(bins.integers("on_edge"), ElementsAre(0, 1, 0));
}

TEST(KnownAnswers, TalliesOfBillionsMerge) {
  constexpr Tick kTick = 900'000'000;
  const std::vector<std::uint32_t> starts = {0, 1, 2}, members = {0, 0};
  std::vector<CountedKey> counted;
  for (const AtomId atom : {0, 1}) {
    counted.push_back({atom, forecast_key(kTick, Outcome::no), 900'000'000});
    counted.push_back({atom, forecast_key(kTick, Outcome::yes), 600'000'000});
  }
  const auto worker = cpu_backend()->worker();
  worker->start_binning({starts.data(), members.data(), 1, 1}, {});
  const Shard in_pieces = {{}, 0, 2, [](const auto&) {}, {}};
  const Segments segments = worker->bin(in_pieces, {kTick / kPageTicks, 1}, counted);
  const Sums sums = Profile(segments, {}, {}).sums(0, 1);
  EXPECT_EQ(sums.mass(), 3'000'000'000);
  EXPECT_EQ(ratio(sums.yes.mass, sums.mass()), 0.4);
  EXPECT_EQ(mean_of_squared_ticks(squared_error(sums.no, false) + squared_error(sums.yes, true),
                                  sums.mass()),
            0.49);
}

TEST(KnownAnswers, IsotonicBinsHaveNoIntervals) {
  const Results results = analyze_sample(kWorked, only_rule("isotonic"));
  EXPECT_THAT(results.tables.at("bins").numbers("event_rate"), ElementsAre(0, 0.5, 1));
  EXPECT_THAT(results.tables.at("bins").numbers("upper"), ElementsAre(0.25, 0.35, 1));
  EXPECT_THAT(results.tables.at("bins").numbers("rate_low"), Each(IsNan()));
  EXPECT_THAT(results.tables.at("rules").numbers("p_value"), Each(IsNan()));
}

TEST(KnownAnswers, Niamey) {
  const auto file = std::filesystem::path(CALSWEEP_SOURCE_DIR) / "../shared/data/niamey.h5";
  if (!exists(file)) GTEST_SKIP() << "There is no " << file;
  Plan plan;
  plan.by = {"model"};
  plan.input.cluster = "none";
  const Table slices = analyze({file}, plan).tables.at("slices");
  ASSERT_THAT(slices.texts("group"),
              ElementsAre("all", "model=EMOS", "model=ENS", "model=EPC", "model=Logistic"));
  const auto expect = [&](const char* column, const std::vector<double>& values, double within) {
    const std::vector found(slices.numbers(column).begin() + 1, slices.numbers(column).end());
    EXPECT_THAT(found, testing::Pointwise(DoubleNear(within), values)) << column;
  };
  expect("brier", {0.232025, 0.266168, 0.234282, 0.205746}, 5e-7);
  expect("mcb", {0.018283, 0.066072, 0.022350, 0.017076}, 5e-7);
  expect("dsc", {0.030469, 0.044115, 0.032279, 0.055541}, 5e-7);
  expect("uncertainty", {0.244211, 0.244211, 0.244211, 0.244211}, 5e-7);
  expect("smooth_ece", {0.0595, 0.2107, 0.0584, 0.0561}, 1e-4);
  expect("ks", {1.2078, 6.2724, 1.2417, 0.9625}, 5e-5);
  expect("kuiper", {1.4178, 6.4093, 1.4988, 1.2131}, 5e-5);
  expect("spiegelhalter_z", {-0.3712, 9.1551, -0.7760, -0.7707}, 5e-5);
}

TEST(Refusals, AbsurdSettingsAreNamed) {
  const auto refuses = [](const auto& change, const char* part) {
    Plan plan;
    Resources resources = one_thread();
    change(plan, resources);
    EXPECT_THAT([&] { analyze(kWorked.arrays(), plan, resources); },
                ThrowsMessage<InputError>(HasSubstr(part)));
  };
  for (const char* rule :
       {"width:0", "width:1e9", "width:10001", "width", "width:2..4", "wide:3", "edges:0.5/0.5",
        "edges:0/0.5", "edges:x", "distinct:3", "", "width:2,width:3"}) {
    refuses([&](Plan& plan, Resources&) { plan.bins = rule; }, "--bins");
  }
  for (const char* rules :
       {"width:9..2", "width:1..9999", "width:2,,width:3", "width:9000..9999"}) {
    refuses([&](Plan& plan, Resources&) { plan.sweep = rules; }, "--sweep");
  }
  refuses([](Plan& plan, Resources&) { plan.replicates = 1'000'001; }, "--replicates");
  refuses([](Plan& plan, Resources&) { plan.confidence = 95; }, "--confidence");
  refuses([](Plan& plan, Resources&) { plan.compare = "outcome"; }, "--c");
  refuses([](Plan&, Resources& resources) { resources.device = "gpu"; }, "--device");
  refuses([](Plan&, Resources& resources) { resources.memory = 1 << 20; }, "--memory 1");
}

TEST(Refusals, TooManyDistinctProbabilities) {
  EXPECT_THAT([] { analyze_sample(random_sample(15'000, 9, 1e9, 1), only_rule("distinct")); },
              ThrowsMessage<InputError>(HasSubstr("--decimals")));
}

TEST(Refusals, CudaNeverFallsBack) {
  Resources resources;
  resources.device = "cuda:999";
  EXPECT_THROW(analyze(kWorked.arrays(), {}, resources), MachineError);
}

}  // namespace
}  // namespace calsweep::test
