// CSV, TSV and JSON Lines as people and spreadsheets save them.
#include <fmt/format.h>
#include <zlib.h>

#include <random>

#include "../read_back.hpp"
#include "input/formats/text/csv_fields.hpp"
#include "input/source/limits.hpp"

namespace calsweep {
namespace {

using namespace input;

const ExtraColumns kAll = {{"question"}, {"time"}, {}};
constexpr std::string_view kClean =
    "probability,outcome,question,time\n"
    "0.00025,1,a b,2025-04-03\n"
    "0.7,0,7,2025-04-21\n"
    "1,,7,\n";

class Text : public InFolder {
 protected:
  ReadBack read(std::string_view text, const InputPlan& plan = {}) {
    return read_file(write("a.txt", text), plan, kAll);
  }
  std::string refused(std::string_view text, const InputPlan& plan = {}) {
    return refusal_of([&] { read(text, plan); });
  }
  void expect_clean(std::string_view text, const InputPlan& plan = {}) {
    EXPECT_EQ(refusal_of([&] { EXPECT_TRUE(read(text, plan).rows == read(kClean).rows) << text; }),
              "accepted")
        << text;
  }
  static std::string clean_and(std::string_view more) { return fmt::format("{}{}", kClean, more); }
};

TEST(CsvFields, SplittingInPlaceAgreesWithLibcsv) {
  struct Calls {
    std::string text;
    void field(std::string_view cell) { text += fmt::format("<{}>", cell); }
    void line_end(char letter) { text += letter; }
  };
  std::mt19937 random(7);
  for (int turn = 0; turn < 20'000; ++turn) {
    std::string text(random() % 30, ' ');
    for (char& letter : text) letter = "a\xAC,\t \r\n\"\""[random() % 9];
    const char delimiter = ",\t "[turn % 3];
    Calls by_libcsv;
    Calls in_place;
    split_fields(text + '\n', delimiter, by_libcsv);
    if (!split_fields_in_place(text + '\n', delimiter, in_place)) continue;
    ASSERT_EQ(in_place.text, by_libcsv.text) << testing::PrintToString(text);
  }
}

TEST_F(Text, CleanFileIsReadAsWritten) {
  const ReadBack clean = read(kClean);
  EXPECT_THAT(clean.keys(), ElementsAre(yes(250'000), no(700'000'000), unresolved(kTicksInOne)));
  EXPECT_THAT(clean.labels(), ElementsAre("a b", "7", "7"));
  EXPECT_THAT(clean.times(), ElementsAre(1'743'638'400'000'000, 1'745'193'600'000'000, kNoTime));
}

TEST_F(Text, SavedFormsGiveTheCleanRows) {
  expect_clean(
      "\xEF\xBB\xBF\"Probability\", OUTCOME ,Question,Time\r\n.00025,TRUE,\"a b\",4/3/2025\r\n\r\n"
      ",,,\r\n70%,no, 7 ,4/21/2025\r\n1.0,#N/A,7,NA");
  expect_clean(
      "sep=;\nForecasts, 5\" draft;;;\n\nprobability;outcome;question;time\n"
      "2,5E-04;1,0;a b;03.04.2025\n0,700;0;7;21.04.2025\n1,000;null;7;\n");
  expect_clean(
      "note\tprobability\toutcome\tquestion\ttime\r\"two\rlines, \"\"quoted\"\"\"\t25e-5\tyes\ta "
      "b\t3 Apr 2025\r"
      "\t0.7\t0\t7\t2025-04-21T02:00+02:00\r5\" disk\t1\t\t7\t\r");
  expect_clean(
      "# probability,outcome,question,time\n0.00025,1,a "
      "b,2025-04-03,\n0.7,0,7,2025-04-21,\n1,,7,,\n");
  expect_clean(clean_and("probability,outcome,question,time\n"));
  expect_clean(
      "probability outcome question time\n0.00025 1 \"a b\" 2025-04-03\n0.7 0 7 2025-04-21\n1 NA 7 "
      "NA\n",
      with(&InputPlan::delimiter, "space"));
}

TEST_F(Text, JsonLinesGiveTheCleanRows) {
  expect_clean(
      R"({"probability": 2.5e-4, "outcome": true, "question": "a\u0020b", "time": "2025-04-03"})"
      "\r\n\n"
      R"({"time": 1745193600, "Outcome": "0", "x": [{"y": [1]}], "probability": "0.7", "question": 7 })"
      "\n"
      R"({"probability": 1.0, "outcome": NaN, "question": "7", "time": null})");
  const auto nested = write("a.jsonl", R"({"model": {"proba": [0.3, 0.7]}, "outcome": 1})");
  EXPECT_THAT(read_file(nested, with(&InputPlan::probability, "model.proba[1]")).keys(),
              ElementsAre(yes(700'000'000)));
}

TEST_F(Text, JsonFaultsNameTheirLine) {
  const std::string first = R"({"probability": 1, "outcome": 1, "question": 1, "time": 1})"
                            "\n";
  for (const char* second :
       {R"({"probability": 0.5, "outcome": 1)", R"({"a": 1} {"a": 2})", R"({"a": })", "[1]",
        R"({"probability": 0, "Probability": 1})", R"({"a": 1 "b": 2})",
        R"({"probability": {"value": 1}, "question": 1})"}) {
    EXPECT_THAT(refused(first + second), HasSubstr("line 2:")) << second;
  }
  std::string deep;
  for (std::size_t level = 0; level <= kMaxNesting; ++level) deep += R"({"a":)";
  EXPECT_THAT(refused(first + deep + '1' + std::string(kMaxNesting + 1, '}')),
              HasSubstr("nesting"));
}

TEST_F(Text, JsonColumnMayFirstAppearLate) {
  std::string text;
  for (int row = 0; row < 30'000; ++row) text += "{\"probability\": 0}\n";
  text += R"({"probability": 1, "outcome": 1})";
  EXPECT_EQ(read_file(write("a.jsonl", text)).keys().back(), yes(kTicksInOne));
}

TEST_F(Text, AmbiguityNamesTheLineAndTheOption) {
  const std::string dated = "probability,outcome,question,time\n1,1,a,03/04/2025\n";
  EXPECT_THAT(refused(dated), AllOf(HasSubstr("line 2"), HasSubstr("--date-order")));
  EXPECT_EQ(read(dated, with(&InputPlan::date_order, "dmy")).times()[0], read(kClean).times()[0]);
  EXPECT_THAT(refused(dated + "1,1,a,13/04/2025\n1,1,a,04/13/2025\n"), HasSubstr("line 4"));

  const std::string twice = "probability,outcome,question,time,Probability\n0,1,a,,1\n";
  EXPECT_THAT(refused(twice),
              AllOf(HasSubstr("line 1"), HasSubstr("--probability 'probability[0]'")));
  EXPECT_THAT(read(twice, with(&InputPlan::probability, "probability[1]")).ticks(),
              ElementsAre(kTicksInOne));

  const std::string thousand = "probability;outcome;question;time\n1,000;1;a;\n";
  EXPECT_THAT(refused(thousand), HasSubstr("--decimal-mark"));
  EXPECT_THAT(read(thousand, with(&InputPlan::decimal_mark, "comma")).ticks(),
              ElementsAre(kTicksInOne));

  EXPECT_THAT(refused(fmt::format("0.5,1,a,2025-01-01\n{}", kClean)), HasSubstr("--header-line 2"));
  expect_clean(fmt::format("0.5,1,a,2025-01-01\n{}", kClean), with(&InputPlan::header_line, 2));
  EXPECT_THAT(refused("0.5,1\n0.2,0\n"), HasSubstr("Add a header"));
}

TEST_F(Text, RaggedRowsAreRefusedPaddedOrSkipped) {
  const std::string few = clean_and("0.5,1,a\n");
  const std::string many = clean_and("0,5,1,a,\n");
  EXPECT_THAT(refused(few), AllOf(HasSubstr("line 5"), HasSubstr("--ragged pad")));
  EXPECT_THAT(refused(many), AllOf(HasSubstr("line 5"), HasSubstr("--ragged skip")));
  EXPECT_EQ(read(few, with(&InputPlan::ragged, "pad")).keys().back(), yes(500'000'000));
  expect_clean(many, with(&InputPlan::ragged, "skip"));
  EXPECT_THAT(read(many, with(&InputPlan::ragged, "skip")).report.warnings,
              ElementsAre(HasSubstr("line 5")));
}

TEST_F(Text, StrayQuoteSwallowsNoRows) {
  EXPECT_THAT(refused(clean_and("1,1,\"a,\n1,1,b,\n")), HasSubstr("line 5: a quote opens"));
  EXPECT_THAT(refused(clean_and("1,1,\"a,\n1,1,\"b\",\n")), HasSubstr("line 5: a quoted field"));
}

TEST_F(Text, IsUtf8UnlessAnEncodingIsNamed) {
  const std::string latin = clean_and("1,1,caf\xE9,\n");
  EXPECT_THAT(refused(latin), AllOf(HasSubstr("line 5"), HasSubstr("--encoding")));
  EXPECT_EQ(read(latin, with(&InputPlan::encoding, "windows-1252")).labels().back(), "café");
  std::string wide = "\xFF\xFE";
  for (const char letter : kClean) wide += {letter, '\0'};
  expect_clean(wide, with(&InputPlan::encoding, "utf-16"));
}

TEST_F(Text, LimitsAreRefused) {
  EXPECT_THAT(refused(clean_and(std::string(kMaxRowBytes + (1 << 20), 'x'))),
              HasSubstr("line 5: the line is longer"));
  EXPECT_THAT(refused(clean_and("1,1," + std::string(kMaxLabelBytes + 1, 'x') + ",\n")),
              HasSubstr("line 5: the label"));
  EXPECT_THAT(refused("a" + std::string(kMaxColumns, ',') + "b\n"), HasSubstr("more columns"));
  EXPECT_THAT(refused("probability,outcome,question,time\n"), HasSubstr("has no rows"));
  EXPECT_THAT(refused(" \n"), HasSubstr("is empty"));
}

TEST_F(Text, BlocksThreadsPartsAndGzipChangeNothing) {
  std::mt19937 random(5);
  std::string text = "question,probability,outcome\r\n";
  std::vector<Row> expected;
  int lines = 1;
  for (Tick row = 0; row < 60'000; ++row, ++lines) {
    const bool quoted = random() % 3 == 0;
    text += fmt::format("{},{}e-9,1\r\n", quoted ? "\"a\"\"\r\n,\"" : "5\" b", row);
    lines += quoted ? 1 : 0;
    expected.push_back({yes(row), hash_label(quoted ? "a\"\r\n," : "5\" b"), {}, {}, {}});
  }
  const std::filesystem::path packed = folder / "a.csv.gz";
  gzFile stream = gzopen(packed.c_str(), "wb1");
  gzputs(stream, text.c_str());
  gzclose(stream);
  EXPECT_TRUE(read_file(write("a.csv", text)).rows == expected);
  EXPECT_TRUE(read_file(packed, {}, {}, on_threads(4, 999)).sorted() == expected);
  EXPECT_TRUE(read_in_parts(*open_archive({&packed, 1}, {}, {}), 3).sorted() == expected);

  const auto ragged = write("b.csv", text + "1\n" + text + "1\n");
  EXPECT_THAT(refusal_of([&] { read_file(ragged, {}, {}, on_threads(4)); }),
              HasSubstr(fmt::format("line {}:", lines + 1)));
  resize_file(packed, file_size(packed) - 5);
  EXPECT_THAT(refusal(packed), HasSubstr("truncated"));
}

}  // namespace
}  // namespace calsweep
