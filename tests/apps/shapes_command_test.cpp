// Every shape of one table gives the bytes of its long form.
#include "synthetic_rows.hpp"

namespace calsweep {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Shapes : public WritesRows {
 protected:
  Shapes() {
    write_rows("long.csv", "question,forecaster,probability,outcome", [](auto r) {
      return fmt::format("{0},a.csv,{1},{3}\n{0},b.csv,{2},{3}", r.question, r.p, r.market, r.y);
    });
    write_rows("wide.csv", "question,a.csv,b.csv",
               [](auto r) { return fmt::format("{},{},{}", r.question, r.p, r.market); });
    write_rows("questions.csv", "question,outcome",
               [](auto r) { return fmt::format("{},{}", r.question, r.y); });
  }

  std::string tables_of(const std::string& arguments) {
    const ProgramRun run =
        analyze("--force --by forecaster --compare forecaster --recalibrate " + arguments);
    EXPECT_EQ(run.status, 0) << run.err;
    return shell("cat results/*.csv").out;
  }
};

TEST_F(Shapes, WideJoinedAndSplitFilesGiveTheLongFormsBytes) {
  const std::string expected = tables_of("long.csv");
  EXPECT_TRUE(tables_of("wide.csv --forecasters '*.csv' --questions questions.csv") == expected);
  EXPECT_THAT(file_text(here_ / "results/run.json"),
              ContainsRegex(R"("name": "questions.csv",[^}]*xxh3)"));

  write_rows("a.csv", "question,probability,outcome",
             [](auto r) { return fmt::format("{},{},{}", r.question, r.p, r.y); });
  write_rows("b.csv", "outcome,probability,question",
             [](auto r) { return fmt::format("{},{},{}", r.y, r.market, r.question); });
  EXPECT_TRUE(tables_of("b.csv a.csv --derive 'forecaster: source_file'") == expected);
}

TEST_F(Shapes, ImportWritesTheLongForm) {
  ASSERT_EQ(shell("build/calsweep import wide.csv --forecasters '*.csv' --questions questions.csv "
                  "--out all.h5")
                .status,
            0);
  EXPECT_TRUE(tables_of("all.h5") == tables_of("long.csv"));
}

TEST_F(Shapes, AppendedRowsWithNoQuestionStayApart) {
  write("1.csv", "a,b,outcome\n0.1,0.2,1\n");
  write("2.csv", "a,b,outcome\n0.3,0.4,0\n");
  ASSERT_EQ(shell("build/calsweep import 1.csv --forecasters a,b --out all.h5\n"
                  "build/calsweep import 2.csv --forecasters a,b --out all.h5 --append\n"
                  "build/calsweep analyze all.h5 --out results")
                .status,
            0);
  EXPECT_EQ(figure("clusters"), 2);
}

TEST_F(Shapes, RangesSortByTheirEdges) {
  ASSERT_EQ(analyze("long.csv --derive 'part: cut(question, 5, 10)' --by part").status, 0);
  EXPECT_THAT(file_text(here_ / "results/slices.csv"),
              ContainsRegex(R"(\(-inf, 5\].*\(5, 10\].*\(10, inf\))"));
}

TEST_F(Shapes, WhatIsMadeOfTheOutcomeCannotDivideOrWeigh) {
  for (const char* use :
       {"--by miss", "--weight miss", "--search miss", "--population 'a@1: miss > 0.5'"}) {
    expect_failure(std::string("build/calsweep analyze long.csv --out results --derive 'miss: "
                               "abs(outcome - probability)' ") +
                       use,
                   2, "tells the outcome");
  }
}

TEST_F(Shapes, ALockFixesTheShape) {
  write("plan.toml", "derive = ['p: min(probability, 0.9)']\nprobability = 'p'\n");
  ASSERT_EQ(shell("build/calsweep lock plan.toml").status, 0);
  EXPECT_THAT(analyze("long.csv --plan plan.toml --derive 'p: probability'").err,
              HasSubstr("derive is locked"));
}

}  // namespace
}  // namespace calsweep
