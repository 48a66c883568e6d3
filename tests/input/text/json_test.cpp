// JSON Lines and JSON documents.
#include "input/formats/text/json_document.hpp"
#include "input/formats/text/text_source.hpp"
#include "input/source/limits.hpp"
#include "text_fixture.hpp"

namespace calsweep {
namespace {

using namespace input;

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

TEST_F(Text, JsonListsAndObjectsAreLabelsByTheirText) {
  std::vector<std::string> objects;
  for (const char* id : {R"("a")", R"([ "a b", 1 ])", R"(["a b",[2]])", R"({"x" : [1, {}]})", "[]",
                         "[1, 2, 3, 4, 5, 6, 7, 8, 9]"}) {
    objects.push_back(
        fmt::format(R"({{"probability": 1, "outcome": 1, "time": 0, "question": {} }})", id));
  }
  for (const std::string& text :
       {fmt::to_string(fmt::join(objects, "\n")), fmt::format("[{}]", fmt::join(objects, ","))}) {
    EXPECT_THAT(read(text).labels(), ElementsAre("a", R"(["a b",1])", R"(["a b",[2]])",
                                                 R"({"x":[1,{}]})", "[]", "[1,2,3,4,5,6,7,8,9]"));
  }
}

TEST_F(Text, JsonArrayIsAColumnBesideItsElements) {
  const auto file = write("a.jsonl", R"({"p": [0.25, 0.75], "outcome": 1})"
                                     "\n"
                                     R"({"p": [0, 1, 0, 0, 0, 0, 0, 0, 0], "outcome": 1})");
  const ReadBack rows = read_file(file, with(&InputPlan::probability, "p[1]"), {{"p"}, {}, {}});
  EXPECT_THAT(rows.ticks(), ElementsAre(750'000'000, kTicksInOne));
  EXPECT_THAT(rows.labels(), ElementsAre("[0.25,0.75]", "[0,1,0,0,0,0,0,0,0]"));
}

const std::array<std::string, 3> kRecords = {
    R"({"probability": 0.00025, "outcome": 1, "question": "a b", "time": "2025-04-03"})",
    R"({"probability": 0.7, "outcome": false, "question": 7, "time": "2025-04-21"})",
    R"({"probability": 1, "outcome": NaN, "question": 7})"};

/// With each $ in turn replaced by one of the clean records.
std::string around_records(std::string text) {
  for (const std::string& record : kRecords) text.replace(text.find('$'), 1, record);
  return text;
}

TEST_F(Text, DocumentsGiveTheCleanRows) {
  for (const char* layout :
       {"[$,$,$]", "\xEF\xBB\xBF\r\n[\r\n $,\r\n $,\r\n $\r\n]\r\n", "[$\n,$\n,$]",
        "[[$,$],[],[$]]", R"({"tags": [{"a": 1}], "data": {"a.b": [$,$,$]}})",
        R"({"0": $, "1": $, "2": $})", R"({"version": 1, "rows": {"x": $, "y": $, "z": $}})",
        R"({"schema": {"fields": [{"name": "probability"}]}, "data": [$,$,$]})",
        R"([{"f": [$,$]}, {"f": null}, {"f": []}, {"f": $}])"}) {
    expect_clean(around_records(layout));
    expect_clean(gzipped(around_records(layout)));
  }
  EXPECT_THAT(read(kRecords[0]).keys(), ElementsAre(yes(250'000)));
}

TEST_F(Text, RecordsInheritFromTheObjectsAroundThem) {
  const auto file = write("a.json", R"({"questions": [
    {"id": "q1", "forecasts": [{"probability": 0, "id": "f1"},
                               {"probability": 1, "model": "b", "outcome": null}],
     "outcome": 1, "about": {"topic": "rain"}, "tags": [{"a": 1}]},
    {"id": ["q", 2], "model": "c", "outcome": 0, "forecasts": [{"probability": 1}]}],
    "model": "a"})");
  const ReadBack all =
      read_file(file, {}, {{"model", "id", "questions.id", "about.topic"}, {}, {}});
  EXPECT_THAT(all.keys(), ElementsAre(yes(0), unresolved(kTicksInOne), no(kTicksInOne)));
  EXPECT_THAT(
      all.each([](const Row& row) { return row.labels; }),
      ElementsAre(ElementsAre("a", "f1", "q1", "rain"), ElementsAre("b", "q1", "q1", "rain"),
                  ElementsAre("c", R"(["q",2])", R"(["q",2])", "")));
  EXPECT_EQ(open_text_source(file, InputSettings(InputPlan{}))->table, "questions.forecasts");

  const InputPlan by_key = with(&InputPlan::probability, "id", with(&InputPlan::outcome, "id"));
  EXPECT_EQ(open_text_source(file, InputSettings(by_key))->table, "questions");
}

TEST_F(Text, TableChoosesAmongLists) {
  const std::string two = around_records(R"({"old": [$], "new": [$,$], "notes": [{"a": 1}]})");
  EXPECT_THAT(refused(two), AllOf(HasSubstr("--table"), HasSubstr("new: 2 records"),
                                  HasSubstr("old: 1 record"), testing::Not(HasSubstr("notes"))));
  EXPECT_THAT(read(two, with(&InputPlan::table, "old")).keys(), ElementsAre(yes(250'000)));
  EXPECT_THAT(refused(around_records("[$,$,$]"), with(&InputPlan::table, "rows")),
              AllOf(HasSubstr("no records at --table"), HasSubstr(".: 3 records")));
  expect_clean(around_records("[$,$,$]"), with(&InputPlan::table, "."));

  const auto keyed = write("b.json", around_records(R"({"x": {"f": [$]}, "y": {"f": [$,$]}})"));
  EXPECT_THAT(read_file(keyed, with(&InputPlan::table, "*.f"), {{"key"}, {}, {}}).labels(),
              ElementsAre("x", "y", "y"));
}

TEST_F(Text, OtherLayoutsAreRefusedByName) {
  EXPECT_THAT(refused(R"({"probability": {"0": 0.5}, "outcome": {"0": 1}})"),
              HasSubstr("orient='columns'"));
  EXPECT_THAT(refused(R"({"probability": [0.5], "outcome": [1]})"), HasSubstr("each column"));
  EXPECT_THAT(refused(R"({"columns": ["probability"], "index": [0], "data": [[0.5]]})"),
              HasSubstr("orient='split'"));
  EXPECT_THAT(refused("[[0.5, 1]]"), HasSubstr("no column has a name"));
  EXPECT_THAT(refused(R"({"a": {"p": 1}, "b": {"p": 0}})"), HasSubstr("--table '*'"));
}

TEST_F(Text, DocumentFaultsNameTheirLine) {
  for (const char* third : {R"({"a": 1 "b": 2})", R"({"a": })", R"({"a": "b})", "{\"a\": \"\t\"}",
                            "null", R"({"a": [1}})", "{\"a\": \"\xE9\"}", R"({"a": 1}] [{})",
                            R"({"probability": 2, "question": 1})", R"({"time": 0, "time": 0})"}) {
    EXPECT_THAT(refused(fmt::format("[\n{},\n{},\n{}\n]", kRecords[0], third, kRecords[1])),
                HasSubstr("line 3:"))
        << third;
  }
  const std::string whole = around_records("{\"rows\": [\n$,\n$,\n$]}");
  for (std::size_t bytes = 1; bytes < whole.size(); ++bytes) {
    EXPECT_THAT(refused(whole.substr(0, bytes)), HasSubstr(", line ")) << bytes;
  }
  EXPECT_THAT(refused(fmt::format(R"([{},{{"probability": 2, "question": 1}}])", kRecords[0])),
              HasSubstr("row 2"));
  EXPECT_THAT(refused(std::string(100, '[') + std::string(100, ']')), HasSubstr("nesting"));
}

TEST_F(Text, LargeDocumentIsRefusedUnread) {
  const auto file = write("a.json", '[' + std::string(300, '\n'));
  resize_file(file, kMaxDocumentBytes + 1);
  EXPECT_THAT(refusal(file), HasSubstr("limit of 256 MiB"));
}

TEST_F(Text, ThreadsAndPartsChangeNothingInADocument) {
  std::string text = "[";
  std::vector<Row> expected;
  for (Tick row = 0; row < 30'000; ++row) {
    if (row % 7 == 0)
      text += fmt::format(R"({}{{"question": {}, "f": [)", row > 0 ? "]}," : "", row);
    text += fmt::format(R"({}{{"probability": {}e-9, "outcome": 1}})", row % 7 > 0 ? "," : "", row);
    expected.push_back({yes(row), hash_label(std::to_string(row / 7 * 7)), {}, {}, {}});
  }
  const auto file = write("a.json", text + "]}]");
  Archive archive({&file, 1}, {}, {});
  EXPECT_GT(archive.read_bytes({}), text.size());
  EXPECT_TRUE(read_back(archive, on_threads(4, 999)).sorted() == expected);
  EXPECT_TRUE(read_in_parts(archive, 3).sorted() == expected);
}

}  // namespace
}  // namespace calsweep
