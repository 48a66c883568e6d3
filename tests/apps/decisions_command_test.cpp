// Diagrams of slices, the brief terminal, and the cases of weights and skill.
#include <algorithm>
#include <regex>

#include "program_run.hpp"

namespace calsweep {
namespace {

using testing::HasSubstr;
using testing::Not;

using DecisionsCommand = RunsProgram;

const std::string kQuickStudy =
    "data/synthetic_study.h5 --replicates 128 --sweep none --device cpu ";

TEST_F(DecisionsCommand, EverySliceHasADiagramThatSaysWhatItWasChosenFrom) {
  const std::string job =
      kQuickStudy + "--by model --population 'high@v1: probability > 0.8' --diagrams all";
  ASSERT_EQ(analyze(job).status, 0);
  EXPECT_EQ(names_in(here_ / "results/diagrams").size(), 12);
  const std::string caption =
      std::regex_replace(file_text(here_ / "results/diagrams/0008-high_v1-model_m2.svg"),
                         std::regex("(<[^>]*>|\\s)+"), " ");
  EXPECT_THAT(caption, testing::ContainsRegex("high@v1, model=m2: 1,[0-9]+ resolved"));
  EXPECT_THAT(
      caption,
      HasSubstr(
          "Selection high@v1: probability &gt; 0.8. The full population has 5,734 resolved."));

  ASSERT_EQ(analyze(job + " --force").status, 0);
  EXPECT_THAT(names_in(here_), testing::ElementsAre("build", "data", "results"));
  write("results/diagrams/mine.svg", "kept");
  expect_failure("build/calsweep analyze --out results --force " + job, 2, "holds diagrams");
}

TEST_F(DecisionsCommand, SixteenSidesGetALeaderboardOnOneScreen) {
  ASSERT_EQ(shell("build/calsweep simulate --out a.h5 --rows 16000 --questions 1000 --models 16 "
                  "--margin 0.02")
                .status,
            0);
  const std::string job = "a.h5 --compare model --replicates 128 --device cpu --force";
  const std::string brief = analyze(job).out;
  EXPECT_THAT(brief, HasSubstr("may be the best"));
  EXPECT_THAT(brief, Not(HasSubstr("Comparisons on")));
  EXPECT_LE(std::ranges::count(brief, '\n'), 45);
  EXPECT_THAT(analyze(job + " --verbose").out, HasSubstr("Comparisons on"));
}

TEST_F(DecisionsCommand, ComparingPricesNamesTheBaseline) {
  EXPECT_THAT(analyze(kQuickStudy + "--compare market").err, HasSubstr("--baseline"));
}

TEST_F(DecisionsCommand, AMonitorNeedsDeadlinesAndNoOptionMayUseTheOutcome) {
  const std::string command = "build/calsweep analyze --out results " + kQuickStudy;
  expect_failure(command + "--monitor", 2, "--deadline");
  for (const char* option : {"--weight", "--baseline", "--search"})
    expect_failure(command + option + " outcome", 2, "outcome column");
}

TEST_F(DecisionsCommand, TheSharedCasesGetTheirAnswers) {
  const auto cases = source_folder() / "../shared/cases";
  if (!exists(cases)) GTEST_SKIP() << cases << " is absent";
  const std::string weighted =
      analyze((cases / "weighted.csv").string() + " --weight sample_weight").out;
  EXPECT_THAT(weighted, testing::ContainsRegex("ECE[ \n]+0.0012"));
  EXPECT_THAT(file_text(here_ / "results/slices.csv"), HasSubstr(",0.03009"));
  EXPECT_THAT(analyze((cases / "no_skill.csv").string() + " --force").out,
              HasSubstr("No better than the base rate"));
}

}  // namespace
}  // namespace calsweep
