// Labels, numbers and files keep their meaning, or the run is refused with the option to pass.
#include <cmath>

#include "synthetic_rows.hpp"

namespace calsweep {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Meaning : public WritesRows {
 protected:
  static constexpr double kClose = 1e-8;

  void expect_refusal(const std::string& arguments, const std::string& message) {
    expect_failure("build/calsweep analyze --force --out results " + arguments, 2, message);
  }

  /// Returns slices.csv.
  std::string run(const std::string& arguments) {
    const ProgramRun done = analyze("--force " + arguments);
    EXPECT_EQ(done.status, 0) << done.err;
    return file_text(here_ / "results/slices.csv");
  }

  void write_part(const std::string& name, int part) {
    std::filesystem::create_directories((here_ / name).parent_path());
    write_rows(name, "question,probability,outcome", [&](auto r) {
      return r.number % 3 == part ? fmt::format("{},{},{}", r.question, r.p, r.y) : "";
    });
  }
};

TEST_F(Meaning, ALabelHasOneSpelling) {
  write_rows("a.csv", "question,live,probability,outcome", [](auto r) {
    return fmt::format("{},{},{},{}", r.question, r.number % 2 == 0, r.p, r.y);
  });
  write_rows("b.csv", "question,live,probability,outcome", [](auto r) {
    return fmt::format("{}{},{},{},{}", r.question, r.number % 3 == 0 ? "" : ".0",
                       r.number % 2 == 0 ? "True" : "FALSE", r.p, r.y);
  });
  const std::string options = R"( --by live --population 'q@1: question in ("7.0", "10")')";
  const std::string clean = run("a.csv" + options);
  EXPECT_EQ(run("b.csv" + options), clean);
  ASSERT_EQ(shell("build/calsweep import b.csv --out b.h5").status, 0);
  EXPECT_EQ(run("b.h5" + options), clean);

  write_rows("f.csv", "question,probability",
             [](auto r) { return fmt::format("{}.0,{}", r.question, r.p); });
  write_rows("q.csv", "question,outcome",
             [](auto r) { return fmt::format("{},{}", r.question, r.y); });
  run("f.csv --questions q.csv");
  EXPECT_NEAR(figure("brier"), brier(), kClose);
}

TEST_F(Meaning, VersionsAndPaddedLabelsStayApart) {
  write("a.csv",
        "question,probability,outcome\n3.1,0.5,1\n3.10,0.5,1\n07.0,0.5,0\n7,0.5,0\n"
        "7.000,0.5,0\n");
  run("a.csv");
  EXPECT_EQ(figure("clusters"), 5);
}

TEST_F(Meaning, IdentifiersThatLostDigitsAreRefused) {
  write_rows("a.csv", "question,probability,outcome",
             [](auto r) { return fmt::format("5.{}E+15,{},{}", r.number % 9, r.p, r.y); });
  expect_refusal("a.csv", "5.0E+15 has lost digits");
  run("a.csv --cluster none");
  EXPECT_EQ(figure("clusters"), 180);
  write("f.csv", "question,probability\n5100000000000001,0.5\n");
  expect_refusal("f.csv --questions a.csv", "has lost digits");
  write("r.csv", "question,probability,outcome\n1e+05,0.5,1\n12E45678,0.5,0\n");
  run("r.csv");
}

TEST_F(Meaning, NothingIsRoundedInsideAnExpression) {
  write_rows("a.csv", "a,b,tiny,outcome", [](auto r) {
    return fmt::format("{},{},{},{}", std::log(r.p) - 40, std::log(1 - r.p) - 40, r.p * 1e-14, r.y);
  });
  for (const std::string derive :
       {"'p: exp(a) / (exp(a) + exp(b))'", "'p: tiny / 1e-14'", "'p: tiny / 3 * 3e14'",
        "'e: exp(a)' --derive 'p: e / (e + exp(b))'", "'p: expit(a - b)'"}) {
    run("a.csv --probability p --derive " + derive);
    EXPECT_NEAR(figure("brier"), brier(), kClose) << derive;
  }
  run("a.csv --probability p --derive 'p: expit(a)'");
  EXPECT_EQ(figure("mean_probability"), 1e-9);
}

TEST_F(Meaning, ACodeForAGapIsNotTakenForAValue) {
  const auto is_measured = [](const SyntheticRow& row) { return row.question % 7 > 0; };
  write_rows("a.csv", "probability,snow", [&](auto r) {
    return fmt::format("{},{}", r.p, is_measured(r) ? 12.5 * r.y : -999.9);
  });
  const std::string options = "a.csv --outcome y --derive ";
  expect_refusal(options + "'y: snow > 1'", "--missing-label=-999.9");
  for (const std::string formula :
       {"'y: snow > 1' --missing-label=-999.9", "'y: if(snow >= 0, snow > 1, missing)'"}) {
    run(options + formula);
    EXPECT_NEAR(figure("brier"), brier(is_measured), kClose);
  }
  run(options + "'y: max(snow, -999.9) > 1'");
  EXPECT_EQ(figure("resolved"), 180);
  write_rows("b.csv", "probability,profit",
             [](auto r) { return fmt::format("{},{}", r.p, r.y == 1 ? 50 : r.number - 999); });
  run("b.csv --outcome y --derive 'y: profit > 0'");
}

TEST_F(Meaning, ForecastsThatKnowTheOutcomeAreNotToBeRecalibrated) {
  write_rows("a.csv", "probability,outcome",
             [](auto r) { return fmt::format("{},{}", 0.1 + 0.5 * r.y + r.p / 4, r.y); });
  EXPECT_THAT(analyze("a.csv").out,
              AllOf(HasSubstr("separate every outcome"), Not(HasSubstr("--recalibrate"))));
}

TEST_F(Meaning, EachRowKeepsItsSource) {
  for (int part = 0; part < 3; ++part) write_part(fmt::format("runs/m{}/out/f.csv", part), part);
  const std::string by_file = run("runs/*/out/f.csv --by source_file");
  EXPECT_THAT(by_file, HasSubstr("source_file=m2/out/f.csv,all,60,"));
  const std::string by_folder = run("runs/*/out/f.csv --by source_folder");
  EXPECT_THAT(by_folder, HasSubstr("source_folder=m1/out,all,60,"));
  ASSERT_EQ(shell("build/calsweep import runs/m[01]/out/f.csv --out all.h5\n"
                  "build/calsweep import runs/m2/out/f.csv --out all.h5 --append")
                .status,
            0);
  EXPECT_EQ(run("all.h5 --by source_file"), by_file);
  EXPECT_EQ(run("all.h5 --by source_folder"), by_folder);
}

TEST_F(Meaning, ACopyOfAFileDoesNotCountTwice) {
  write_part("a.csv", 0);
  write_part("b.csv", 0);
  expect_refusal("a.csv b.csv", "b.csv is a copy of a.csv");
  run("a.csv b.csv --by source_file");
}

TEST_F(Meaning, RowsThatAJoinMissesAreNotTakenToBeOpen) {
  write_rows("f.csv", "question,probability", [](auto r) {
    return fmt::format("{}{},{}", r.question % 2 == 0 ? 'q' : 'Q', r.question, r.p);
  });
  write_rows("q.csv", "question,outcome",
             [](auto r) { return fmt::format("q{},{}", r.question, r.y); });
  expect_refusal("f.csv --questions q.csv", "--unmatched open");
  run("f.csv --questions q.csv --unmatched open");
  EXPECT_EQ(figure("unresolved"), 90);
}

TEST_F(Meaning, APointBetweenSemicolonsMayGroupThousands) {
  write("a.csv", "probability;outcome;stake\n20;0;3.405\n60;1;595\n");
  expect_refusal("a.csv --percent --weight stake", "--decimal-mark");
  run("a.csv --percent --weight stake --decimal-mark comma");
  EXPECT_NEAR(figure("brier"), (3405 * 0.04 + 595 * 0.16) / 4000, kClose);
}

TEST_F(Meaning, ASpreadsheetsDaysAreNotPeriodsOf1970) {
  write("a.csv", "probability,outcome,time\n0.2,0,45700\n0.6,1,45800\n");
  expect_refusal("a.csv --period month", "--time-unit excel");
  EXPECT_THAT(run("a.csv --period month --time-unit excel"), HasSubstr(",2025-02,"));
}

TEST_F(Meaning, AGateThatCannotCloseDoesNotPass) {
  write_part("a.csv", 0);
  EXPECT_EQ(analyze("a.csv --fail-if 'ece_low > 0.5' --replicates 0").status, 3);
  EXPECT_EQ(analyze("a.csv --fail-if 'ece_low > 0.5' --force").status, 0);
}

TEST_F(Meaning, AResultIsReplacedOnlyByAnother) {
  write_part("a.csv", 0);
  const std::string slices = run("a.csv --recalibrate");
  expect_failure("build/calsweep apply results a.csv --out results/slices.csv --force", 2,
                 "is a table of a result");
  write("results/.DS_Store", "x");
  EXPECT_EQ(run("a.csv --recalibrate"), slices);
}

}  // namespace
}  // namespace calsweep
