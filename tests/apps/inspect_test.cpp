#include "apps/inspect/inspect.hpp"

#include <fmt/format.h>

#include "tests/input/hdf5/hdf5_fixture.hpp"

namespace calsweep {
namespace {

using namespace apps;
using Inspect = Hdf5Files;
using testing::FieldsAre;

Inspection inspect_file(const std::filesystem::path& file, int threads) {
  return inspect_files({&file, 1}, {}, threads);
}

auto figures(const ColumnSummary& column) {
  return std::tie(column.type, column.rows, column.missing, column.distinct, column.least,
                  column.greatest);
}

TEST_F(Inspect, DescribesColumnsAndSuggestsOptions) {
  const auto file = write("a.csv",
                          "made,confidence,correct,who\n"
                          "2025-04-21,9,1,b\n2025-01-02,70.5,0.5,a\nNA,,0,a\n");
  const Inspection found = inspect_file(file, 2);
  const auto& columns = found.tables.at(0).columns;
  EXPECT_THAT(figures(columns.at(0)), FieldsAre("time", 3, 1, 2, "2025-01-02", "2025-04-21"));
  EXPECT_THAT(figures(columns.at(1)), FieldsAre("number", 3, 1, 2, "9", "70.5"));
  EXPECT_THAT(figures(columns.at(3)), FieldsAre("text", 3, 0, 2, "a", "b"));
  const InputPlan offered = found.suggestion.plan.value_or(Plan()).input;
  EXPECT_THAT(std::tie(offered.probability, offered.outcome, offered.time, offered.percent),
              FieldsAre("confidence", "correct", "made", true));
  EXPECT_THAT(found.refusal, HasSubstr("line 3: the outcome 0.5"));
}

TEST_F(Inspect, OneBadColumnHidesNoOther) {
  const auto file = make([](FileMaker& maker) {
    maker.pair("a");
    maker.pair("b");
    maker.add("a/blank", H5T_NATIVE_DOUBLE, {5}, nullptr);
  });
  const Inspection found = inspect_file(file, 1);
  EXPECT_THAT(found.tables.at(0).columns.at(0).obstacle, HasSubstr("never written"));
  EXPECT_THAT(figures(found.tables.at(0).columns.at(2)),
              FieldsAre("float64", 2, 0, 2, "0.3", "0.7"));
  ASSERT_EQ(found.suggestion.readings.size(), 2);
  EXPECT_EQ(found.suggestion.readings[0].input.table, "/a");
}

TEST_F(Inspect, EstimatesManyDistinctValues) {
  std::string text = "id,same\n";
  for (int row = 0; row < 300'000; ++row) text += fmt::format("{},x\n", row);
  const ColumnSummary id = inspect_file(write("a.csv", text), 2).tables.at(0).columns.at(0);
  EXPECT_FALSE(id.distinct_is_exact);
  EXPECT_NEAR(id.distinct, 300'000, 6000);
}

}  // namespace
}  // namespace calsweep
