// CSV and TSV as people and spreadsheets save them.
#include <algorithm>
#include <random>

#include "input/formats/text/csv_records.hpp"
#include "input/formats/text/text_source.hpp"
#include "input/source/limits.hpp"
#include "text_fixture.hpp"

namespace calsweep {
namespace {

using namespace input;

/// As a writer would: in quotes if it must be, and at times if it need not.
std::string written_field(const std::string& field, const Dialect& dialect, std::mt19937& random) {
  const bool bare = !field.empty() && field[0] != dialect.quote && !is_blank(field[0]) &&
                    !is_blank(field.back()) &&
                    std::ranges::none_of(field, [&](char at) { return dialect.ends_field(at); });
  if (bare && random() % 2 == 0) return field;
  std::string text(1, dialect.quote);
  for (const char letter : field) text.append(letter == dialect.quote ? 2 : 1, letter);
  return text + dialect.quote + (dialect.delimits(' ') || random() % 2 == 0 ? "" : " ");
}

TEST(CsvRecords, ReadBackWhatWasWrittenAndEndWhereBlocksAreCut) {
  std::mt19937 random(7);
  for (int turn = 0; turn < 5'000; ++turn) {
    const Dialect dialect = {",\t  "[turn % 4], turn % 3 == 0 ? '\'' : '"', turn % 4 == 3};
    std::string text;
    std::vector<std::vector<std::string>> records(1 + random() % 4);
    std::vector<std::size_t> starts = {0};
    for (auto& fields : records) {
      fields.resize(1 + random() % 4);
      for (std::string& field : fields) {
        field.resize(random() % 5);
        for (char& letter : field) letter = "aa\xAC\v,\t \r\n\"'"[random() % 11];
        if (&field != fields.data())
          text += dialect.aligned ? "\t  " : std::string{dialect.delimiter};
        text += written_field(field, dialect, random);
      }
      text += std::array{"\n", "\r\n", "\r"}[random() % (&fields == &records.back() ? 2 : 3)];
      starts.push_back(text.size());
    }
    SCOPED_TRACE(testing::PrintToString(text));
    TextBlock block(text, 1);
    CsvRecords split(block, dialect);
    for (std::size_t at = 0; at < records.size(); ++at) {
      ASSERT_TRUE(split.next());
      ASSERT_THAT(split.fields, testing::ElementsAreArray(records[at]));
      ASSERT_EQ(split.line, 1 + count_line_ends(text.substr(0, starts[at])));
    }
    ASSERT_FALSE(split.next());
    const std::string cut = text.substr(0, random() % (text.size() + 1));
    const std::size_t sure = cut.size() - (cut.ends_with('\r') ? 1 : 0);
    ASSERT_EQ(scan_records(cut, dialect).end, *--std::ranges::upper_bound(starts, sure));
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
  EXPECT_THAT(refused(clean_and("1,1,\"a,\n1,1,b,5\"\n")),
              AllOf(HasSubstr("--quote none"), testing::Not(HasSubstr("--ragged"))));
}

TEST_F(Text, QuoteMayBeAnotherMarkOrNone) {
  const std::string header = "probability\toutcome\ttime\tquestion\n";
  const std::string stray = "0\t0\t\t\"Will it\n1\t1\t\tb\n1\t1\t\tsnow over 6\"\n";
  EXPECT_THAT(read(header + stray, with(&InputPlan::quote, "none")).labels(),
              ElementsAre("\"Will it", "b", "snow over 6\""));
  EXPECT_THAT(refused(header + stray), AllOf(HasSubstr("line 2"), HasSubstr("--quote none")));
  EXPECT_THAT(read(header + stray, with(&InputPlan::quote, "\"")).report.warnings, ElementsAre());
  EXPECT_THAT(read(header + "0\t0\t\t\"two\nlines\"\n").report.warnings, ElementsAre());
  EXPECT_THAT(read(header + "0\t0\t\t'it''s\t\"'\n", with(&InputPlan::quote, "'")).labels(),
              ElementsAre("it's\t\""));
  for (const char* wrong : {"''", "a", " ", ";"}) {
    EXPECT_THAT(refused(kClean, with(&InputPlan::quote, wrong, with(&InputPlan::delimiter, ";"))),
                HasSubstr("--quote is"));
  }
}

TEST_F(Text, SwallowedRowsAreRefusedAnywhereAndInEveryPart) {
  std::string text = "probability,outcome,question\n";
  for (int row = 0; row < 90'000; ++row) text += "0.5,1,a\n";
  const auto source =
      open_text_source(write("a.csv", text + "0,0,\"a\n0,0,b\"\n"), InputSettings(InputPlan{}));
  source->select(std::array{ColumnRequest{}});
  ReadOptions options;
  for (options.parts = 2; options.part < 2; ++options.part) {
    EXPECT_THAT(refusal_of([&] { source->read(options, [](const ColumnBatch&, int) {}); }),
                HasSubstr("line 90002"));
  }
}

TEST_F(Text, BlanksLineUpColumnsOrHoldEmptyFields) {
  const std::string aligned =
      "  0.00025   1 \"a b\"  2025-04-03 \n  0.7\t\t0     7  2025-04-21\n1  NA  7  \"\"\n";
  for (const std::string start : {"", "# ", "#", "# variable: rain\n#  "}) {
    const std::string text = fmt::format("{}probability outcome question time\n{}", start, aligned);
    expect_clean(text, with(&InputPlan::delimiter, "space"));
    expect_clean(text);
  }
  const std::string single = "probability outcome question time\n0.00025 1 \"a b\" 2025-04-03\n";
  expect_clean(single + "0.7 0 7 2025-04-21\n1  7 \n", with(&InputPlan::delimiter, "space"));
  EXPECT_THAT(refused(single + "0.7   0 7 2025-04-21\n1  7 \n"),
              HasSubstr("line 4: the row has 2"));

  std::string late = single;
  for (int row = 0; row < 300; ++row) late += "1 1 a 2025-04-03\n";
  EXPECT_EQ(read(late + "0.5   0  b 2025-04-03\n").keys().back(), no(500'000'000));
}

TEST_F(Text, RowNamesNeedNoNameInTheHeader) {
  const std::string tabs =
      "\"probability\"\t\"outcome\"\t\"question\"\t\"time\"\n\"1\"\t0.00025\tTRUE\t\"a "
      "b\"\t2025-04-03\n"
      "\"5\"\t0.7\tFALSE\t7\t2025-04-21\n\"x\"\t1\tNA\t7\tNA\n";
  for (const char delimiter : {'\t', ' ', ','}) {
    std::string text = tabs;
    std::ranges::replace(text, '\t', delimiter);
    expect_clean(text);
    EXPECT_THAT(read(text).report.warnings, ElementsAre(HasSubstr("one name short")));
  }
  // A decimal comma, and a last column with no name.
  EXPECT_THAT(refused("question,probability,outcome,time\n1,0,1,1,5\n2,0,1,0,5\n"),
              HasSubstr("line 2: the row has 5"));
  EXPECT_THAT(refused("probability\toutcome\tquestion\ttime\n0.1\t1\t1\t5\t5\n0.2\t0\t1\t5\t5\n"),
              HasSubstr("line 2: the row has 5"));
}

TEST_F(Text, EveryGzipMemberIsReadOrTheFileIsRefused) {
  const std::string first = gzipped(std::string(kClean.substr(0, 40)));
  const std::string whole = first + gzipped("") + gzipped(std::string(kClean.substr(40)));
  expect_clean(whole);
  for (const std::string& tail :
       {std::string("\n"), std::string("0.5,1,a,\n"), std::string(9, 0)}) {
    EXPECT_THAT(refused(whole + tail), HasSubstr("compress it again"));
  }
  const ReadBack clean = read(kClean);
  for (std::size_t bit = 8 * first.size(); bit < 8 * whole.size(); ++bit) {
    std::string damaged = whole;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    refusal_of([&] { EXPECT_TRUE(read(damaged).rows == clean.rows) << bit; });
  }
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
  const std::filesystem::path packed = write("a.csv.gz", gzipped(text));
  EXPECT_TRUE(read_file(write("a.csv", text)).rows == expected);
  EXPECT_TRUE(read_file(packed, {}, {}, on_threads(4, 999)).sorted() == expected);
  EXPECT_TRUE(read_in_parts(Archive({&packed, 1}, {}, {}), 3).sorted() == expected);

  const auto ragged = write("b.csv", text + "1\n" + text + "1\n");
  EXPECT_THAT(refusal_of([&] { read_file(ragged, {}, {}, on_threads(4)); }),
              HasSubstr(fmt::format("line {}:", lines + 1)));
  resize_file(packed, file_size(packed) - 5);
  EXPECT_THAT(refusal(packed), HasSubstr("truncated"));
}

}  // namespace
}  // namespace calsweep
