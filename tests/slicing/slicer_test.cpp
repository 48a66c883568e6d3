#include "slicing/slicer.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "calsweep/error.hpp"
#include "runtime/parallel.hpp"
#include "slicing/atom_registry.hpp"
#include "slicing/calendar.hpp"
#include "tests/input/chunk_builder.hpp"

namespace calsweep {
namespace {

using namespace input;
using namespace runtime;
using namespace slicing;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<AtomId> classified(Slicer& slicer, const Cells& cells) {
  RowChunk chunk = chunk_of(cells, slicer.extra_columns());
  std::vector<AtomId> atoms;
  slicer.classify(chunk, atoms, 0);
  return atoms;
}

/// Each slice's name and rows.
std::vector<std::string> described(const SliceCatalog& catalog, const std::vector<AtomId>& atoms) {
  std::vector<std::string> lines;
  for (const Slice& slice : catalog.slices) {
    std::string line = slice.population + "|" + slice.group + "|" + slice.period + "|";
    for (std::size_t row = 0; row < atoms.size(); ++row) {
      if (std::ranges::count(slice.atoms, atoms[row]) == 1) line += std::to_string(row);
    }
    lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> slices_of(const Plan& plan, const Cells& cells) {
  Slicer slicer(plan);
  const std::vector<AtomId> atoms = classified(slicer, cells);
  return described(slicer.catalog(), atoms);
}

TEST(Slicer, APlainPlanHasOneSlice) {
  const Slicer slicer(Plan{});
  EXPECT_FALSE(slicer.divides_rows());
  EXPECT_THAT(described(slicer.catalog(), {0}), ElementsAre("all|all|all|0"));
}

TEST(Slicer, MakesEveryCombinationThatHasRows) {
  Plan plan;
  plan.by = {"model"};
  plan.period = "quarter";
  plan.population = {"high@v1: market > 0.5"};
  Slicer slicer(plan);
  const auto atoms = classified(slicer, {{"model", {"b", "a", "a"}},
                                         {"time", {"", "2025-04-01", "2025-06-30"}},
                                         {"market", {"", "0.9", "0.1"}}});
  const SliceCatalog catalog = slicer.catalog();
  EXPECT_THAT(
      described(catalog, atoms),
      ElementsAre("all|all|all|012", "high@v1|all|all|1", "not high@v1|all|all|02",
                  "all|model=a|all|12", "high@v1|model=a|all|1", "not high@v1|model=a|all|2",
                  "all|model=b|all|0", "not high@v1|model=b|all|0", "all|all|2025-Q2|12",
                  "high@v1|all|2025-Q2|1", "not high@v1|all|2025-Q2|2", "all|model=a|2025-Q2|12",
                  "high@v1|model=a|2025-Q2|1", "not high@v1|model=a|2025-Q2|2", "all|all|unknown|0",
                  "not high@v1|all|unknown|0", "all|model=b|unknown|0",
                  "not high@v1|model=b|unknown|0"));
  EXPECT_EQ(catalog.slices[12].all_periods, 4U);
  EXPECT_EQ(catalog.slices[12].complement, 13U);
  EXPECT_THAT(catalog.notices, ElementsAre(HasSubstr("high@v1 leaves out 1 row")));
}

TEST(Slicer, APopulationWithNoRowsKeepsItsSlice) {
  Plan plan;
  plan.population = {"typo@1: model == 'Base'"};
  Slicer slicer(plan);
  const auto atoms = classified(slicer, {{"model", {"base"}}});
  EXPECT_THAT(described(slicer.catalog(), atoms),
              ElementsAre("all|all|all|0", "typo@1|all|all|", "not typo@1|all|all|0"));
  EXPECT_THAT(slicer.catalog().notices, ElementsAre(HasSubstr("\"Base\", a label that no row")));
}

TEST(Slicer, SortsIntegersAsNumbersAndEscapesNames) {
  Plan plan;
  plan.by = {"n", "s"};
  EXPECT_THAT(slices_of(plan, {{"n", {"10", "9", "-20", "", "9", "-3"}},
                               {"s", {"a;b\\", "9", "x", "", "10", "x"}}}),
              ElementsAre("all|all|all|012345", "all|n=;s=|all|3", "all|n=-20;s=x|all|2",
                          "all|n=-3;s=x|all|5", "all|n=9;s=10|all|4", "all|n=9;s=9|all|1",
                          "all|n=10;s=a\\;b\\\\|all|0"));
}

TEST(Slicer, SidesDivideAtomsButNotSlices) {
  Plan plan;
  plan.compare = "model";
  Slicer slicer(plan);
  EXPECT_THAT(classified(slicer, {{"model", {"b", "a", "b"}}}), ElementsAre(0, 1, 0));
  const SliceCatalog catalog = slicer.catalog();
  EXPECT_EQ(catalog.slices.size(), 1U);
  EXPECT_THAT(catalog.sides, ElementsAre("model=a", "model=b"));
  EXPECT_THAT(catalog.side_of_atom, ElementsAre(1, 0));
}

TEST(Slicer, BlocksOfTimeAreClusters) {
  Plan plan;
  plan.input.cluster = "time:month";
  const Cells cells = {{"time", {"2025-04-01", "2025-04-30T23:59", "2025-05-01", ""}}};
  plan.input.invalid = "skip";
  Slicer slicer(plan);
  EXPECT_EQ(slicer.input_plan().cluster, "none");
  RowChunk chunk = chunk_of(cells, slicer.extra_columns());
  std::vector<AtomId> atoms;
  slicer.classify(chunk, atoms, 0);
  EXPECT_THAT(chunk.clusters, ElementsAre(hash_label("2025-04"), hash_label("2025-04"),
                                          hash_label("2025-05"), testing::_));
  EXPECT_EQ(chunk.keys[3], kInvalidKey);
}

TEST(Slicer, TimesThatNobodyAskedForAreReadOnlyIfTheyFitTheForecasts) {
  const auto times_read = [](const std::vector<double>& times) {
    const std::vector<double> zeros(3);
    const Forecasts arrays = {
        {"probability", zeros}, {"outcome", zeros}, {"question", zeros}, {"time", times}};
    return Slicer({}, list_columns(arrays, {})).extra_columns().times;
  };
  EXPECT_THAT(times_read({1, 2, 3}), ElementsAre("time"));
  EXPECT_THAT(times_read({1, 2}), testing::IsEmpty());
}

TEST(Slicer, MergedPartsAgreeWithOneSlicer) {
  Plan plan;
  plan.by = {"model"};
  plan.population = {"p@1: x > 1"};
  Slicer first(plan);
  Slicer second(plan);
  std::vector<AtomId> atoms = classified(first, {{"model", {"b", "1:"}}, {"x", {"", "2"}}});
  const auto later = classified(second, {{"model", {"c", "b"}}, {"x", {"", "0"}}});
  const std::vector<SeenAtoms> parts = {first.seen(), second.seen()};
  EXPECT_THAT(first.merge(parts), ElementsAre(0, 1));
  const std::vector<AtomId> renumbered = second.merge(parts);
  for (const AtomId atom : later) atoms.push_back(renumbered[atom]);

  const auto whole = slices_of(plan, {{"model", {"b", "1:", "c", "b"}}, {"x", {"", "2", "", "0"}}});
  EXPECT_EQ(described(first.catalog(), atoms), whole);
  EXPECT_EQ(described(second.catalog(), atoms), whole);
  EXPECT_THAT(second.catalog().notices, ElementsAre(HasSubstr("2 rows")));
}

TEST(Slicer, ManyWorkersFillTheLimitAndNoMore) {
  Plan plan;
  plan.by = {"question"};
  Slicer slicer(plan);
  const auto classify = [&](std::size_t first, std::size_t rows, int worker) {
    RowChunk chunk;
    chunk.keys.resize(rows);
    LabelColumn& labels = chunk.labels.emplace_back();
    for (std::uint32_t row = 0; row < rows; ++row) {
      labels.codes.push_back(row);
      labels.texts.push_back(std::to_string(first + row));
    }
    std::vector<AtomId> atoms;
    slicer.classify(chunk, atoms, worker);
  };
  parallel_for(99, 4, [&](std::size_t part, int worker) { classify(part * 1000, 1999, worker); });
  EXPECT_EQ(slicer.catalog().slices.size(), kMaxSlices);
  EXPECT_THAT([&] { classify(kMaxSlices, 1, 0); },
              ThrowsMessage<InputError>(HasSubstr("more than 100000 slices")));
}

TEST(Slicer, RefusesWrongSettings) {
  const auto expect_refusal = [](auto change, const char* message) {
    Plan plan;
    change(plan);
    EXPECT_THAT([&] { Slicer{plan}; }, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  expect_refusal([](Plan& plan) { plan.population = {"edge: x > 1"}; }, "a version");
  expect_refusal([](Plan& plan) { plan.population = {"x > 1"}; }, "NAME@VERSION");
  expect_refusal([](Plan& plan) { plan.population = {"a@1: x>1", "a@1: x>2"}; }, "Two populations");
  expect_refusal([](Plan& plan) { plan.population.assign(33, "a@1: x"); }, "limit is 32");
  expect_refusal([](Plan& plan) { plan.by = {"Outcome"}; }, "outcome column");
  expect_refusal([](Plan& plan) { plan.by = {"a", "A "}; }, "twice");
  expect_refusal([](Plan& plan) { plan.period = "monthly"; }, "day, week, month");
  expect_refusal([](Plan& plan) { plan.input.cluster = "time:"; }, "no unit of time");
}

TEST(Calendar, NamesBlocksInUtc) {
  const auto name = [](const char* time, TimeUnit unit) {
    return block_name(*parse_time(time), unit);
  };
  EXPECT_EQ(name("2025-04-21", TimeUnit::week), "2025-W17");
  EXPECT_EQ(name("2024-12-30", TimeUnit::week), "2025-W01");
  EXPECT_EQ(name("2021-01-03", TimeUnit::week), "2020-W53");
  EXPECT_EQ(name("2025-01-01T00:30+01:00", TimeUnit::year), "2024");
  EXPECT_EQ(name("1969-12-31T23:59:59", TimeUnit::day), "1969-12-31");
  EXPECT_EQ(name("2025-03-31", TimeUnit::quarter), "2025-Q1");
}

}  // namespace
}  // namespace calsweep
