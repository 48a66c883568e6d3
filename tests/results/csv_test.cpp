#include "results/files/csv.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>
#include <sstream>

#include "calsweep/error.hpp"

namespace calsweep {
namespace {

using namespace results;

std::string rows_as_csv(const TablePiece& piece, int threads) {
  std::string text;
  CsvFormatter(threads).format(piece, [&](std::string_view part) { text += part; });
  return text;
}

TEST(Csv, WritesShortNumbersAndLeavesNanEmpty) {
  const TablePiece piece = {
      Rows<HistogramRow>{{{}, {{0.1, NAN, -3, 3'000'000'000, 0}, {-0.0, 100000, 1, 1, 1}}},
                         {{.group = "a,b"}, {{0.1, -1.2345678901234567e-100, 0, 0, 0}}}}};
  EXPECT_EQ(csv_header(piece.heading()),
            "population,group,period,lower,upper,count,events,unresolved\n");
  EXPECT_EQ(rows_as_csv(piece, 1),
            "all,all,all,0.1,,-3,3000000000,0\nall,all,all,0.0,100000.0,1,1,1\n"
            "all,\"a,b\",all,0.1,-1.2345678901234567e-100,0,0,0\n");
}

TEST(Csv, NumbersReadBackExactlyAndInOrderOnAnyThreads) {
  std::mt19937_64 random(1);
  Column::Numbers numbers;
  while (numbers.size() < 30'001) {
    const auto number = std::bit_cast<double>(random());
    if (std::isfinite(number)) numbers.push_back(number);
  }
  Rows<HistogramRow> slices(1);
  for (const double number : numbers) slices[0].rows.push_back({number});
  const TablePiece table = {slices};
  const std::string text = rows_as_csv(table, 3);
  Column::Numbers read;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    read.push_back(strtod(&line[std::string_view("all,all,all,").size()], nullptr));
  }
  EXPECT_TRUE(read == numbers);
  EXPECT_TRUE(text == rows_as_csv(table, 1));
}

TEST(Csv, LabelsStayText) {
  EXPECT_EQ(csv_field("model=a-b"), "model=a-b");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field("+1"), "'+1");
  EXPECT_EQ(csv_field("  -1"), "'  -1");
  EXPECT_EQ(csv_field("@SUM(1,2)"), "\"'@SUM(1,2)\"");
  EXPECT_EQ(csv_field("\t=1"), "\\x09=1");
  EXPECT_EQ(csv_field("\r\n=1"), "\\x0d\\x0a=1");
  EXPECT_EQ(csv_field("\x1b[2J\xff"), "\\x1b[2J\\xff");
  EXPECT_EQ(csv_field("a \"b\""), "\"a \"\"b\"\"\"");
  EXPECT_EQ(csv_field("a=1;b=2"), "\"a=1;b=2\"");
  EXPECT_EQ(csv_field("modèle"), "modèle");
}

TEST(Csv, RowsHoldLabelsAsFields) {
  for (const char* label :
       {"", "plain", "=1+1", " -1", "@", "a;b", "a \"b\"", "\t", "\x7f", "\xff", "è"}) {
    const TablePiece piece = {Rows<RecalibrationMapRow>{{{.group = label}, {{label}}}}};
    EXPECT_EQ(rows_as_csv(piece, 1),
              "all," + csv_field(label) + ",all," + csv_field(label) + ",0.0,0.0,,,,\n");
  }
}

TEST(Table, FindsColumnsByNameAndType) {
  const Table table{"t", {{"n", Column::Integers{7}}, {"x", Column::Numbers{0.5}}}};
  EXPECT_EQ(table.integers("n").at(0), 7);
  EXPECT_EQ(table.numbers("x").at(0), 0.5);
  EXPECT_THAT([&] { return table.numbers("n"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("it has: x")));
  EXPECT_THROW(static_cast<void>(table.texts("s")), InputError);
}

}  // namespace
}  // namespace calsweep
