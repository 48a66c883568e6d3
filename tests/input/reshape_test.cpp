#include <fmt/format.h>

#include "input/reshape/reshaper.hpp"
#include "input/source/column_names.hpp"
#include "read_back.hpp"

namespace calsweep {
namespace {

using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Texts = std::vector<std::string>;

constexpr Tick kTenth = kTicksInOne / 10;

class Reshape : public InFolder {
 protected:
  /// The labels of a derived column.
  Texts derived(const std::string& formula, const std::string& columns, const Texts& rows) const {
    std::string text = "probability,outcome," + columns + "\n";
    for (const std::string& row : rows) text += "0.5,1," + row + "\n";
    return read_file(write("derive.csv", text), with(&InputPlan::derive, Texts{"made: " + formula}),
                     {{"made"}, {}, {}})
        .labels();
  }

  InputPlan joining(const std::string& questions) const {
    return with(&InputPlan::questions, Texts{write("questions.csv", questions)});
  }

  static InputPlan classes(const std::string& mode, const std::string& columns) {
    return with(&InputPlan::classes, mode, with(&InputPlan::probability, columns));
  }
};

TEST_F(Reshape, FormulasGiveNumbersLabelsAndTimes) {
  EXPECT_THAT(derived("expit(x)", "x", {"0", "-2", "99", "-99", "NA"}),
              ElementsAre("0.5", testing::StartsWith("0.11920292202211"), "1",
                          testing::EndsWith("e-43"), ""));
  EXPECT_THAT(derived("exp(x)", "x", {"0", "-1", "-800", "800"}),
              ElementsAre("1", testing::StartsWith("0.36787944117144"), "0", ""));
  EXPECT_THAT(derived("a == b", "a,b", {"cat,cat", "cat,dog", "cat,"}), ElementsAre("1", "0", ""));
  EXPECT_THAT(derived("if(done, x, missing)", "done,x", {"True,1", "False,0.3", ",1"}),
              ElementsAre("1", "", ""));
  EXPECT_THAT(derived("if(x > 1, 'far', who)", "x,who", {"2,a", "1,b"}), ElementsAre("far", "b"));
  EXPECT_THAT(derived("cut(days(end - time), 1, 7.5)", "time,end",
                      {"2025-01-01,2025-01-02", "2025-01-01,2025-01-02T00:00:01Z",
                       "2025-01-01,2026-01-01", "2025-01-01,"}),
              ElementsAre("(-inf, 1]", "(1, 7.5]", "(7.5, inf)", ""));
  EXPECT_THAT(derived("time + 86400", "time", {"2025-01-31"}), ElementsAre("2025-02-01"));
  EXPECT_THAT(derived("end - time", "time,end", {"2025-01-01,2025-01-02"}), ElementsAre("86400"));
  EXPECT_THAT(derived("id", "id", {"9007199254740993"}), ElementsAre("9007199254740993"));
  EXPECT_THAT(derived("missing + 1", "missing", {"2"}), ElementsAre("3"));
}

TEST_F(Reshape, ACellThatIsNoNumberMattersOnlyWhereItIsUsed) {
  EXPECT_THAT(derived("if(kind == 'price', x / 2, missing)", "kind,x", {"price,1", "title,200m"}),
              ElementsAre("0.5", ""));
  EXPECT_THAT(refusal_of([&] {
                derived("x / 2", "x", {"1", "200m"});
              }),
              AllOf(HasSubstr("column \"x\", line 3"), HasSubstr("\"200m\" is no number")));
}

TEST_F(Reshape, BadDerivationsAreRefusedByName) {
  const auto file = write("a.csv", "probability,outcome,x\n0.5,1,2\n");
  const auto refused = [&](const Texts& items) {
    return refusal(file, with(&InputPlan::derive, items));
  };
  EXPECT_THAT(refused({"probability: min(probability, 1)"}), HasSubstr("of itself"));
  EXPECT_THAT(refused({"c: a", "a: b + 1", "b: a"}), HasSubstr("a needs b needs a"));
  EXPECT_THAT(refused({"x: 1"}), HasSubstr("has a column \"x\" already"));
  EXPECT_THAT(refused({"a: 1", "A: 2"}), HasSubstr("twice"));
  EXPECT_THAT(refused({"a: z"}), HasSubstr("no column \"z\""));
  EXPECT_THAT(refused({"a = x"}), HasSubstr("NAME: EXPRESSION"));
  EXPECT_THAT(refused({"a: cut(x, 2, 1)"}), HasSubstr("above the one before"));
  EXPECT_THAT(refused({"a: if(x > 1, 'far', 2)"}), HasSubstr("differ in kind"));
  EXPECT_EQ(refused({"b: a * 2", "a: x"}), "accepted");
}

TEST_F(Reshape, ColumnsThatTellTheOutcomeAreMarked) {
  const auto file = write("a.csv", "probability,done,price,guess,truth\n0.5,1,1,a,b\n");
  const auto telling = [&](const Texts& items) {
    Texts names;
    for (const auto& column : input::list_columns({&file, 1}, with(&InputPlan::derive, items))) {
      if (column.tells_outcome) names.push_back(column.name);
    }
    return names;
  };
  EXPECT_THAT(telling({"outcome: if(done, price, missing)", "miss: outcome - probability",
                       "far: miss > 0"}),
              UnorderedElementsAre("outcome", "price", "miss", "far"));
  EXPECT_THAT(telling({"outcome: guess == truth", "wrong: guess != truth"}),
              UnorderedElementsAre("outcome", "wrong"));
}

TEST_F(Reshape, AJoinGivesGapsToRowsWithNoMatchAndCountsThem) {
  const auto file =
      write("a.csv", "question_id,probability,topic\n1,0.1,own\n2,0.2,own\n3,0.3,own\n");
  InputPlan plan = joining(
      "question_id,outcome,topic,question\n2,no,a rather long one,B?\n1,yes,x,A?\n1,yes,x,A "
      "again?\n");
  plan.unmatched = "open";
  const ReadBack found = read_file(file, plan, {{"questions.topic", "topic"}, {}, {}});
  EXPECT_THAT(found.keys(), ElementsAre(yes(kTenth), no(2 * kTenth), unresolved(3 * kTenth)));
  EXPECT_THAT(found.labels(), ElementsAre("x", "a rather long one", ""));
  EXPECT_EQ(found.rows[0].labels[1], "own");
  EXPECT_EQ(found.rows[0].cluster, input::hash_label("1"));
  EXPECT_THAT(found.report.warnings,
              ElementsAre(AllOf(HasSubstr("1 of 3 rows"), HasSubstr("line 4"))));
  EXPECT_EQ(found.report.inputs.at(1).role, "questions");
  EXPECT_EQ(read_in_parts(input::Archive({&file, 1}, plan, {}), 3).report.warnings,
            found.report.warnings);
  EXPECT_THAT(refusal(file, plan, {{"questions.question"}, {}, {}}),
              AllOf(HasSubstr("line 4"), HasSubstr("\"A again?\""), HasSubstr("\"A?\"")));
}

TEST_F(Reshape, AJoinWithNoMatchIsRefused) {
  const auto file = write("a.csv", "question,probability\n1,0.1\n");
  EXPECT_THAT(refusal(file, joining("question,outcome\n01,1\n")),
              AllOf(HasSubstr("No row"), HasSubstr("\"1\""), HasSubstr("\"01\"")));
  EXPECT_THAT(refusal(file, joining("name,outcome\n1,1\n")), HasSubstr("--question"));
  EXPECT_THAT(read_file(file, joining("id,outcome\n1,1\n")).keys(), ElementsAre(yes(kTenth)));
}

TEST_F(Reshape, SeveralTablesOfQuestionsAddRowsOrColumns) {
  const auto file = write("a.csv", "question,probability\na,0.1\nb,0.2\n");
  InputPlan plan;
  plan.questions = {write("1.csv", "question,outcome\na,1\n"),
                    write("2.jsonl", R"({"question":"b","outcome":0})"),
                    write("3.csv", "question,topic\na,x\nb,y\n")};
  const ReadBack found = read_file(file, plan, {{"topic"}, {}, {}});
  EXPECT_THAT(found.keys(), ElementsAre(yes(kTenth), no(2 * kTenth)));
  EXPECT_THAT(found.labels(), ElementsAre("x", "y"));
  EXPECT_THAT(found.report.warnings, IsEmpty());
}

TEST_F(Reshape, QuestionsThatDoNotFitNameASizeThatDoes) {
  std::string questions = "question,outcome,topic\n";
  for (int row = 0; row < 50'000; ++row)
    questions += fmt::format("{},{},topic number {}\n", row, row % 2, row);
  const auto file = write("a.csv", "question,probability\n49999,0.1\n");
  input::Archive archive({&file, 1}, joining(questions), {{"topic"}, {}, {}});
  const std::uint64_t needed = archive.hold_questions(100'000);
  EXPECT_GT(needed, 100'000U);
  EXPECT_LE(archive.hold_questions(needed), needed);
  EXPECT_THAT(read_back(archive).labels(), ElementsAre("topic number 49999"));
}

TEST_F(Reshape, ForecastersShareTheirRowsCluster) {
  const auto file = write("a.csv", "m_a;m_b;outcome\n0,1;20%;1\n0,3;;0\n");
  InputPlan plan = with(&InputPlan::forecasters, Texts{"m_*", "mean"});
  plan.derive = {"both: m_a + m_b", "mean: both / 3"};
  const ReadBack found = read_file(file, plan, {{"forecaster"}, {}, {}});
  EXPECT_THAT(found.keys(), ElementsAre(yes(kTenth), no(3 * kTenth), yes(2 * kTenth), kMissingKey,
                                        yes(kTenth), kMissingKey));
  EXPECT_THAT(found.labels(), ElementsAre("m_a", "m_a", "m_b", "m_b", "mean", "mean"));
  EXPECT_EQ(found.rows[0].cluster, found.rows[2].cluster);
  EXPECT_NE(found.rows[0].cluster, found.rows[1].cluster);
  EXPECT_THAT(read_file(file, with(&InputPlan::forecasters, Texts{"*"})).rows, testing::SizeIs(4));
  EXPECT_THAT(refusal(file, with(&InputPlan::forecasters, Texts{"x*"})),
              HasSubstr("no column \"x*\""));
  EXPECT_THAT(refusal(file, with(&InputPlan::probability, "m_a", plan)),
              HasSubstr("Leave out --probability"));
  EXPECT_THAT(refusal(write("b.csv", "a,b,outcome\n0.1,oops,1\n"),
                      with(&InputPlan::forecasters, Texts{"a", "b"})),
              AllOf(HasSubstr("line 2"), HasSubstr("\"oops\" is no probability")));
}

TEST_F(Reshape, TheTopClassIsTheFirstOfTheLargest) {
  const auto file = write(
      "a.csv", "p_cat,p_dog,p_elk,outcome\n0.4,0.4,0.2,cat\n0.1,0.2,0.7,1\n0.1,0.8,0.1,\n,,,dog\n");
  const ReadBack found = read_file(file, classes("top", "p_*"), {{"class"}, {}, {}});
  EXPECT_THAT(found.keys(),
              ElementsAre(yes(4 * kTenth), no(7 * kTenth), unresolved(8 * kTenth), kMissingKey));
  EXPECT_THAT(found.labels(), ElementsAre("cat", "elk", "dog", ""));
  EXPECT_THAT(found.report.warnings, IsEmpty());
}

TEST_F(Reshape, ClassesThatAreNumbersOrTruthsGoByTheirNames) {
  EXPECT_THAT(read_file(write("a.csv", "p1,p2,outcome\n0.7,0.3,1\n"), classes("top", "p*")).keys(),
              ElementsAre(yes(7 * kTenth)));
  EXPECT_THAT(
      read_file(write("b.csv", "p_yes,p_no,outcome\n0.7,0.3,1\n"), classes("top", "p_*")).keys(),
      ElementsAre(yes(7 * kTenth)));
  EXPECT_THAT(refusal(write("c.csv", "p1,p2,outcome\n0.7,0.3,0\n"), classes("top", "p*")),
              HasSubstr("not one of the classes"));
}

TEST_F(Reshape, EachClassOfAListGivesARow) {
  const auto file = write("a.jsonl", R"({"p": [0.1, 0.9], "outcome": 1})"
                                     "\n"
                                     R"({"p": [0.2, 0.3, 0.1], "outcome": 2})");
  const ReadBack found = read_file(file, classes("each", "p"), {{"class"}, {}, {}});
  EXPECT_THAT(found.keys(), ElementsAre(no(kTenth), yes(9 * kTenth), no(2 * kTenth), no(3 * kTenth),
                                        yes(kTenth)));
  EXPECT_THAT(found.labels(), ElementsAre("0", "1", "0", "1", "2"));
  EXPECT_EQ(found.rows[2].cluster, found.rows[4].cluster);
  EXPECT_NE(found.rows[1].cluster, found.rows[2].cluster);
  EXPECT_THAT(found.report.warnings,
              testing::Contains(HasSubstr("line 2: the classes' probabilities add up to 0.6")));
  EXPECT_THAT(refusal(write("b.csv", "p,outcome\n[0.5 0.5],2\n"), classes("each", "p")),
              HasSubstr("\"class 2\""));
  EXPECT_THAT(refusal(write("c.csv", "p,outcome\n0.5,1\n"), classes("top", "p")),
              HasSubstr("for each class"));
}

TEST_F(Reshape, FilesAndFoldersAreColumnsUnlessTheFileHasItsOwn) {
  std::filesystem::create_directory(folder / "run");
  const std::vector files = {write("run/a.csv", "probability,outcome\n0.1,1\n"),
                             write("b.csv", "probability,outcome,source_file\n0.1,1,own\n")};
  const ReadBack found =
      read_back(input::Archive(files, {}, {{"source_file", "source_folder"}, {}, {}}));
  EXPECT_THAT(found.rows[0].labels, ElementsAre("a.csv", "run"));
  EXPECT_THAT(found.rows[1].labels, ElementsAre("own", folder.filename().string()));
}

TEST(Stars, StandForAnyText) {
  EXPECT_EQ(input::match_stars("P_*", "p cat"), "cat");
  EXPECT_EQ(input::match_stars("*_p_*", "a_p_p_b"), "ap_b");
  EXPECT_EQ(input::match_stars("a*a", "a"), std::nullopt);
  EXPECT_EQ(input::match_stars("p", "p"), std::nullopt);
}

}  // namespace
}  // namespace calsweep
