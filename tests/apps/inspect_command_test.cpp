#include "program_run.hpp"

namespace calsweep {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class InspectCommand : public RunsProgram {
 protected:
  std::string inspect(const std::string& arguments) {
    const ProgramRun run = shell("build/calsweep inspect " + arguments);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.out;
  }

  /// Runs the last line, as a user who pastes it would.
  ProgramRun follow(const std::string& printed) {
    return shell("build/" + printed.substr(printed.rfind("calsweep analyze")));
  }
};

TEST_F(InspectCommand, ListsAnArchivesColumns) {
  const std::string out = inspect("data/synthetic_study.h5");
  EXPECT_THAT(out, ContainsRegex(R"(model +text +18,000 +0 +3 +"m1" to "m3")"));
  EXPECT_THAT(out, ContainsRegex("question +int32 +18,000 +0 +6,000 +0 to 5999"));
  EXPECT_THAT(
      out,
      EndsWith("  calsweep analyze data/synthetic_study.h5 --baseline market --out results\n"));
  EXPECT_THAT(names_in(here_), testing::ElementsAre("build", "data"));
}

TEST_F(InspectCommand, SuggestsACommandThatRuns) {
  write("Jo's games.csv", "made,confidence,correct\n2025-04-21,9,1\n2025-01-02,70.5,0\nNA,,0\n");
  const std::string out = inspect("\"Jo's games.csv\"");
  EXPECT_THAT(out, ContainsRegex("made +time +3 +1 +2 +2025-01-02 to 2025-04-21"));
  EXPECT_THAT(out, HasSubstr("--probability confidence --outcome correct --time made --percent"));
  EXPECT_THAT(out, HasSubstr("taken to be independent"));
  const ProgramRun run = follow(out);
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("2 resolved rows, taken to be independent, 1 missing"));
}

TEST_F(InspectCommand, SaysWhatAnalyzeWouldRefuseUntilAnOptionSettlesIt) {
  write("a.csv", "probability;outcome;question\n0,25;W;a\n0,5;L;b\n");
  const std::string refused = inspect("a.csv");
  EXPECT_THAT(refused, ContainsRegex("analyze would refuse: a.csv.* line 2"));
  EXPECT_EQ(follow(refused).status, 2);

  const std::string settled = inspect("a.csv --outcomes W,L --cluster none");
  EXPECT_THAT(settled, Not(HasSubstr("refuse")));
  EXPECT_THAT(settled, HasSubstr("--outcomes W,L --cluster none"));
  EXPECT_EQ(follow(settled).status, 0);
}

TEST_F(InspectCommand, RefusesWhatItCannotOpen) {
  write("cut.h5", file_text(here_ / "data/synthetic_study.h5").substr(0, 20'000));
  expect_failure("build/calsweep inspect absent.csv", 2, "absent.csv");
  expect_failure("build/calsweep inspect cut.h5", 2, "cut.h5");
  expect_failure("build/calsweep inspect", 2, "file is required");
}

TEST_F(InspectCommand, NamesAndValuesCannotDriveTheTerminal) {
  write("a.csv", "probability,outcome,\x1B[1m\n0.2,0,\x1B[2J\n0.7,1,b\n");
  const std::string out = inspect("a.csv");
  EXPECT_THAT(out, ContainsRegex(R"(\\x1b\[1m .*\\x1b\[2J)"));
  EXPECT_THAT(out, Not(HasSubstr("\x1B")));
}

}  // namespace
}  // namespace calsweep
