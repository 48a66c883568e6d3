// The decision must be on one screen.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "program_run.hpp"
#include "tests/engine/dice.hpp"

namespace calsweep {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class AnswersCommand : public RunsProgram {
 protected:
  /// The strategy "sharp" knows the true chances. The others add noise to the price, and in
  /// November "a" also starts to lean.
  void write_trades() {
    test::Dice dice(1);
    std::string text = "question,time,strategy,probability,market,outcome\n";
    for (int at = 0; at < 12'000; ++at) {
      const double chance = 0.1 + 0.8 * dice.uniform();
      const int strategy = at % 6, month = 1 + at / 1000;
      const double other = test::moved(chance, 1, 0.6 * dice.normal());
      const double said = strategy == 0 && month >= 11 ? test::moved(other, 1, 1.5) : other;
      text += fmt::format(
          "{},2025-{:02}-{:02},{},{:.3f},{:.3f},{:d}\n", at, month, 1 + at % 1000 / 36,
          strategy == 5 ? "sharp" : std::string(1, "abcde"[strategy]),
          strategy == 5 ? chance : said, strategy == 5 ? other : chance, dice.uniform() < chance);
    }
    write("trades.csv", text);
  }

  static std::ptrdiff_t lines_of(const ProgramRun& run) {
    return std::ranges::count(run.out + run.err, '\n');
  }
};

TEST_F(AnswersCommand, TheOneRealEdgeIsNamedAndComesFirst) {
  write_trades();
  const std::string out = analyze("trades.csv --by strategy --baseline market").out;
  EXPECT_THAT(out, HasSubstr("strategy=sharp has a real edge"));
  EXPECT_THAT(out, ContainsRegex("verdict\n  strategy=sharp "));
  EXPECT_THAT(out, ContainsRegex("Changed +strategy=a: Around 2025-1(0-[23]|1-0)"));
  EXPECT_EQ(out.find("fees"), out.rfind("fees"));
}

TEST_F(AnswersCommand, EveryOptionFitsInOneScreenWithThePrimaryTable) {
  write_trades();
  const std::string job =
      "trades.csv --force --derive 'deadline: time' --derive 'stake: 1 + market' --weight stake "
      "--baseline market --by strategy --period month --search strategy --recalibrate --monitor "
      "--first --population 'edge@v1: abs(probability - market) > 0.05' --replicates 128 ";
  const ProgramRun run = analyze(job + "--compare strategy");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_LE(lines_of(run), 45);
  for (const char* part : {"\nEdge ", "\nBaseline ", "\nBest ", "\nSearch ", "\nMonitor ", "\nMap ",
                           "\nBlend ", "\nNext ", "(0.9, 1]", "  not edge@v1 "})
    EXPECT_THAT(run.out, HasSubstr(part));

  const ProgramRun fine = analyze(job + "--bins width:100");
  EXPECT_LE(lines_of(fine), 45);
  EXPECT_THAT(fine.out, HasSubstr("100 bins"));
  EXPECT_THAT(analyze(job + "--bins width:100 --verbose").out,
              AllOf(HasSubstr("(0.99, 1]"), HasSubstr("Timeline"), HasSubstr("0.05 to 0.1")));
}

TEST_F(AnswersCommand, ABlendIsAppliedWhereItPassed) {
  write_trades();
  ASSERT_EQ(analyze("trades.csv --by strategy --baseline market --recalibrate").status, 0);
  write("new.csv",
        "strategy,probability,price\nsharp,0.7,0.5\nsharp,0.7,\nsharp,0.7,0\nb,0.7,0.5\n");
  const std::string apply = "build/calsweep apply results new.csv --out mixed.csv --method blend";
  expect_failure(apply, 2, "--baseline");
  EXPECT_THAT(shell(apply + " --baseline price").out, HasSubstr("given the baseline"));
  EXPECT_THAT(file_text(here_ / "mixed.csv"),
              ContainsRegex("sharp,0.7,0.5,0.(6[6-9][0-9]*|7)\nsharp,0.7,,\nsharp,0.7,0,\n"
                            "b,0.7,0.5,0.5\n"));
  write("new.csv", "strategy,probability,market\nsharp,0.7,50\n");
  expect_failure(apply + " --force", 2, "\"50\" is not a probability");

  ASSERT_EQ(analyze("trades.csv --recalibrate --force").status, 0);
  expect_failure(apply + " --force", 2, "--baseline and --recalibrate");
}

TEST_F(AnswersCommand, TheSharedFaultsGetTheirAnswers) {
  const std::filesystem::path faults = source_folder() / "../shared/faults/";
  if (!exists(faults)) GTEST_SKIP() << faults << " is absent";
  const auto screen = [&](const std::string& job) {
    return analyze("--force " + faults.string() + job).out;
  };
  const auto slices = [&] { return file_text(here_ / "results/slices.csv"); };
  EXPECT_THAT(screen("one_winner.csv --by strategy --baseline market"),
              HasSubstr("verdict\n  strategy=s8 "));
  EXPECT_THAT(slices(), ContainsRegex(",0.11257[23][0-9]*,0.11005[01]"));
  EXPECT_THAT(screen("noise_on_price.csv --baseline market --recalibrate"),
              ContainsRegex("still +loses[ \n]+to[ \n]+market"));
  EXPECT_THAT(slices(), ContainsRegex(",0.18328[67][0-9]*,0.00638[01]"));
  EXPECT_THAT(screen("bad_december.csv --period month"), HasSubstr("verdict\n  2025-12 "));
  EXPECT_THAT(screen("bad_december.csv"),
              AllOf(HasSubstr("Around 2025-12-0"), Not(HasSubstr("A gap that repeats"))));
}

}  // namespace
}  // namespace calsweep
