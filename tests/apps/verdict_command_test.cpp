// The verdict as the terminal tells it, the notes beside it, and --fail-if.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "program_run.hpp"

namespace calsweep {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class VerdictCommand : public RunsProgram {
 protected:
  void simulate(const std::string& options) {
    ASSERT_EQ(shell("build/calsweep simulate --out a.h5 --margin 0.02 " + options).status, 0);
  }

  /// With the lines of each paragraph joined.
  ProgramRun told(const std::string& arguments, int status = 0) {
    ProgramRun run = analyze("--force --device cpu --replicates 128 --sweep none " + arguments);
    EXPECT_EQ(run.status, status) << run.err;
    run.out = std::regex_replace(run.out, std::regex("\\s+"), " ");
    return run;
  }

  /// Each question has one forecast, said so many times, and one outcome.
  void write_questions(const std::string& header, int questions, int rows) {
    std::string text = header + '\n';
    for (int row = 0; row < questions * rows; ++row) {
      const int question = row / rows;
      text += fmt::format("q{},0.{},{:d}\n", question, 1 + question % 9,
                          question * 7 % 10 <= question % 9);
    }
    write("a.csv", text);
  }
};

TEST_F(VerdictCommand, NoGapIsNeverWordedAsSupport) {
  simulate("--rows 3000");
  const std::string text = told("a.h5").out;
  EXPECT_THAT(text, StartsWith("Verdict No gap shown (P = "));
  EXPECT_THAT(text,
              ContainsRegex("no evidence of calibration: .* missed a mean gap of up to 0.0[34]"));
  EXPECT_THAT(text + file_text(here_ / "results/findings.csv"), Not(HasSubstr("supports")));
  EXPECT_THAT(file_text(here_ / "results/report.html"), HasSubstr("no evidence of calibration"));
}

TEST_F(VerdictCommand, MiscalibratedGroupsAreNamedWorstFirst) {
  simulate("--rows 60000 --models 3 --slope 0.8,1,1 --shift 0,0,-0.6");
  EXPECT_THAT(told("a.h5 --by model").out,
              ContainsRegex("2 miscalibrated, 1 no gap shown.* verdict model=m3 [^a-z]* leans YES "
                            "model=m1 [^a-z]* overconfident model=m2"));
}

TEST_F(VerdictCommand, ManyConfidentErrorsDecideTheVerdictAndFailTheTolerance) {
  std::string text = "probability,outcome\n";
  for (int row = 0; row < 20'000; ++row)
    text += fmt::format("0.5,{}\n0.99999,{:d}\n", row % 2, row % 500 > 0);
  write("a.csv", text);
  const std::string out = told("a.csv --fail-if 'within_tolerance == 0'", 3).out;
  EXPECT_THAT(out, ContainsRegex("^Verdict Miscalibrated .* too often wrong when sure"));
  EXPECT_THAT(out,
              HasSubstr("within 0.00001 of 0 or 1 were wrong 40 times, where they claimed 0.2."));
}

TEST_F(VerdictCommand, AHugeArchiveIsToldTheSizeOfItsError) {
  simulate("--rows 2000000 --shift 0.02");
  EXPECT_THAT(
      told("a.h5 --fail-if 'within_tolerance == 0'").out,
      ContainsRegex("^Verdict Within tolerance: the error is at most 0.00[0-9]+, where 0.0[0-9]+ "
                    "is tolerated. Miscalibrated .* but only by 0.00"));
  EXPECT_THAT(told("a.h5 --tolerance 0.001").out,
              ContainsRegex("^Verdict Miscalibrated .* The error is 0.00"));
  expect_failure("build/calsweep analyze a.h5 --out new --tolerance 0", 2, "such as 0.025");
  expect_failure("build/calsweep analyze a.h5 --out new --shocks off", 2, "auto or none");
}

TEST_F(VerdictCommand, GroupsThatLeanOppositeWaysAreNotOverconfidentTogether) {
  simulate("--rows 100000 --models 2 --shift 0.8,-0.8");
  EXPECT_THAT(told("a.h5 --by model").out, HasSubstr("The groups lean opposite ways."));
  EXPECT_THAT(file_text(here_ / "results/findings.csv"), Not(HasSubstr("overconfident")));
}

TEST_F(VerdictCommand, ShocksAreToldInOneLineAlsoWithDatesAsText) {
  std::string text = "probability,outcome,time\n";
  for (int row = 0; row < 4000; ++row) {
    const int day = row / 40;
    text += fmt::format("0.5,{:d},2025-{:02}-{:02}\n", row % 10 < (day * day % 23 < 11 ? 3 : 7),
                        1 + day / 25, 1 + day % 25);
  }
  write("a.csv", text);
  EXPECT_THAT(told("a.csv").out,
              ContainsRegex("Allowed Shared shocks .* interval [2-9].[0-9] times as wide"));
  EXPECT_THAT(file_text(here_ / "results/report.html"), HasSubstr("Allowed:"));
  EXPECT_THAT(told("a.csv --shocks none").out, Not(HasSubstr("Allowed")));
}

TEST_F(VerdictCommand, TheBaselineIsBeatenOnlyWhereTheFindingsSaySo) {
  // The difference is 2.1 standard errors: enough for one slice, and not for several.
  std::string text = "probability,market,outcome,model\n";
  for (int row = 0; row < 1000; ++row)
    text += fmt::format("0.51,0.5,{:d},m{}\n", row < 538, row % 2);
  write("a.csv", text);
  for (const std::string options : {"", " --by model"}) {
    const bool is_told =
        told("a.csv --baseline market" + options).out.find("Better than") != std::string::npos;
    EXPECT_EQ(is_told, options.empty());
    EXPECT_EQ(is_told, file_text(here_ / "results/findings.csv").find("beats_baseline") !=
                           std::string::npos);
  }
}

TEST_F(VerdictCommand, ARareBinHasAnIntervalThatFitsItsOwnClusters) {
  // Each cluster's likely rows share an outcome, and its unlikely ones do not.
  std::string text = "question,probability,outcome\n";
  for (int row = 0; row < 200'000; ++row) {
    const int question = row / 5000, at = row % 5000;
    text += at < 100 ? fmt::format("{},0.5,{}\n", question, question % 2)
                     : fmt::format("{},0.0001,{:d}\n", question, at == 100 && question % 2 == 0);
  }
  write("a.csv", text);
  EXPECT_THAT(told("a.csv").out,
              ContainsRegex("196,000 40 0.00010 0.00010 .0.0000[4-7][0-9]*, 0.000[12][0-9]*] ok"));
}

TEST_F(VerdictCommand, RareEventsKeepTheirDigits) {
  std::string text = "probability,outcome\n";
  for (int row = 0; row < 400'000; ++row) text += row % 50'000 == 0 ? "0.0001,1\n" : "0.0001,0\n";
  write("a.csv", text);
  const std::string out = told("a.csv").out;
  EXPECT_THAT(out, HasSubstr("is underconfident (too high on average)"));
  EXPECT_THAT(out, HasSubstr("averaged 0.00010 and came true at 0.000020"));
  EXPECT_THAT(out, Not(ContainsRegex("0\\.000[^0-9]")));
  EXPECT_THAT(file_text(here_ / "results/diagram.svg"), HasSubstr(">0.0002</text>"));
}

TEST_F(VerdictCommand, SpacesHyphensAndUnderscoresMatchInNames) {
  for (const char* name : {"Question ID", "question-id", "QUESTION_ID"}) {
    write_questions(fmt::format("{},Probability,Outcome", name), 50, 10);
    EXPECT_THAT(told("a.csv").out, HasSubstr("in 50 clusters")) << name;
  }
  write("b.csv", "a b,a_b,probability,outcome\n1,1,0.2,0\n1,2,0.7,1\n");
  EXPECT_THAT(told("b.csv --question 'a b'").out, HasSubstr("in 1 cluster (a b)"));
  EXPECT_THAT(told("b.csv --question a_b").out, HasSubstr("in 2 clusters (a_b)"));
  EXPECT_THAT(told("b.csv --question a-b", 2).err, ContainsRegex("a b.*a_b"));
}

TEST_F(VerdictCommand, NotesContradictionsAndTiesByRounding) {
  write("a.csv", "question,probability,outcome\n1,0.8,1\n1,0.8,0\n2,0.3,0\n3,0.3,1\n");
  EXPECT_THAT(told("a.csv").err, HasSubstr("1 of 3 questions has both outcomes"));
  write("b.csv", "probability,outcome\n3e-10,1\n2e-10,1\n1e-10,0\n");
  EXPECT_THAT(told("b.csv").err,
              ContainsRegex("3 resolved forecasts are tied at 0 or 1 by rounding.* auc"));
}

TEST_F(VerdictCommand, OnlyQuestionsThatAreDueCount) {
  write("a.csv",
        "question,probability,outcome,time,close\n1,0.2,0,2025-01-01,2025-02-01\n2,0.7,1,2025-02-"
        "01,2025-02-02\n"
        "3,0.6,1,2025-01-05,\n4,0.6,,2025-01-05,2025-01-20\n");
  EXPECT_THAT(told("a.csv --deadline close --as-of 2025-02-01").out,
              ContainsRegex("Data 1 resolved.* As of 2025-02-01, 2 of"));
  EXPECT_THAT(told("a.csv --deadline close --as-of 2025-02-02").out, HasSubstr("Data 2 resolved"));
  EXPECT_THAT(told("a.csv --deadline close --as-of 2024-01-01").out,
              HasSubstr("no resolved question is due yet"));
  write("plan.toml", "deadline = 'close'\nas-of = 2025-02-02\n");
  EXPECT_THAT(told("a.csv --plan plan.toml").out, HasSubstr("Data 2 resolved"));
  for (const auto& [arguments, message] : {std::pair("a.csv --late skip", "drop or keep"),
                                           {"a.csv --as-of 2025-02-01", "needs --deadline"},
                                           {"a.csv --deadline close --as-of soon", "no date"},
                                           {"a.csv --deadline due", "due"},
                                           {"a.csv --deadline outcome", "outcome column"}}) {
    EXPECT_THAT(told(arguments, 2).err, HasSubstr(message));
  }
}

TEST_F(VerdictCommand, FailIfWritesTheResultsAndNamesTheSlices) {
  simulate("--rows 9000 --slope 1,0.5,1");
  const ProgramRun run =
      told("a.h5 --by model --fail-if 'verdict == \"miscalibrated\" and slope_high < 0.7'", 3);
  EXPECT_THAT(run.err, HasSubstr("model=m2"));
  EXPECT_THAT(run.err, Not(HasSubstr("model=m1")));
  EXPECT_THAT(run.out, StartsWith("Verdict"));
  EXPECT_THAT(nlohmann::json::parse(file_text(here_ / "results/run.json"))["failed_slices"],
              testing::ElementsAre("model=m2"));
  EXPECT_EQ(told("a.h5 --by model --fail-if 'ece_low > 0.5 or group == \"model=m1\" and "
                 "calibration_p < 0.001'")
                .err,
            "");
}

TEST_F(VerdictCommand, FailIfCannotPassByMistake) {
  for (const auto& [condition, message] :
       {std::pair("verdict == \"miscalibrate\"", "no verdict is"),
        {"verdicts == \"unfinished\"", "no column"},
        {"verdict > 1", "holds text"},
        {"slope <", "--fail-if"}}) {
    expect_failure(
        fmt::format("build/calsweep analyze data/ten_forecasts.h5 --out results --fail-if '{}'",
                    condition),
        2, message);
  }
  write("a.csv", "probability,outcome\n0.2,1\n");
  EXPECT_THAT(told("a.csv --fail-if 'slope_high < 1'", 3).err,
              HasSubstr("no slice has a value of slope_high"));
  told("a.csv --fail-if 'slope_high < 1 or missing(slope_high)'", 3);
}

}  // namespace
}  // namespace calsweep
