// Each scale gives the figures of fractions, and a column on another one is refused.
#include <cmath>

#include "synthetic_rows.hpp"

namespace calsweep {
namespace {

using testing::HasSubstr;

class Scales : public WritesRows {
 protected:
  static constexpr double kClose = 1e-8;

  void write_probabilities(const std::string& name, const auto& value_of) {
    write_rows(name, "question,probability,outcome", [&](const SyntheticRow& row) {
      return fmt::format("{},{},{}", row.question, value_of(row), row.y);
    });
  }
  void expect_the_brier_score(const std::string& arguments) {
    const ProgramRun run = analyze("--force --replicates 0 " + arguments);
    ASSERT_EQ(run.status, 0) << arguments << run.err;
    EXPECT_NEAR(figure("brier"), brier(), kClose) << arguments;
  }
  /// The message must name the options.
  void expect_refusal(const std::string& arguments, const std::string& options) {
    expect_failure("build/calsweep analyze --out refused " + arguments, 2, options);
  }
};

TEST_F(Scales, EachIsAdvisedAndGivesTheFiguresOfFractions) {
  write_probabilities("logit.csv", [](auto r) { return std::log(r.p / (1 - r.p)); });
  write_probabilities("log.csv", [](auto r) { return std::log(r.p); });
  write_probabilities("odds.csv", [](auto r) { return 1 / r.p; });
  for (const std::string scale : {"logit", "log", "odds"}) {
    expect_refusal(scale + ".csv", fmt::format("--scale {}.", scale));
    expect_the_brier_score(fmt::format("{0}.csv --scale {0}", scale));
  }
  write_probabilities("mille.csv", [](auto r) { return std::lround(1000 * r.p); });
  expect_the_brier_score("mille.csv --scale 1000");
  for (SyntheticRow& row : rows_) row.p = std::round(10 * row.p) / 10;
  write_probabilities("rating.csv", [](auto r) { return std::lround(10 * r.p); });
  expect_refusal("rating.csv", "--scale 10.");
  expect_the_brier_score("rating.csv --scale 10");
}

TEST_F(Scales, TheirNamesAreChecked) {
  write_probabilities("a.csv", [](auto r) { return r.p; });
  expect_refusal("a.csv --scale cents", "unit, percent, logit");
  expect_refusal("a.csv --scale 10 --percent", "contradicts");
  expect_refusal("a.csv --scale odds", "decimal odds");
}

TEST_F(Scales, FractionsAreNeverReadOnAnotherScale) {
  write_probabilities("a.csv", [](auto r) { return r.p; });
  for (const char* option : {"--percent", "--scale 10", "--scale logit"})
    expect_refusal(fmt::format("a.csv {}", option), "--scale unit");
  for (SyntheticRow& row : rows_) row.p /= 100;
  const std::string tiny = "--derive 'p: probability / 100' --probability p";
  expect_refusal("a.csv --percent", tiny);
  expect_the_brier_score("a.csv " + tiny);
}

TEST_F(Scales, SomeRowsOfFractionsAmongPercentsAreRefused) {
  write_probabilities("a.csv", [](auto r) { return r.number % 8 == 0 ? r.p : 100 * r.p; });
  const std::string each =
      "--derive 'p: if(probability > 1, probability / 100, probability)' --probability p";
  for (const char* option : {"", "--percent", "--invalid skip"})
    expect_refusal(fmt::format("a.csv {}", option), each);
  expect_failure("build/calsweep import a.csv --out a.h5", 2, each);
  expect_the_brier_score("a.csv " + each);
}

TEST_F(Scales, PercentsBelowOneThatSeldomComeTrueArePercents) {
  for (SyntheticRow& row : rows_) row.p = row.y == 0 && row.number % 2 == 0 ? 0.0075 : row.p;
  write_probabilities("a.csv", [](auto r) { return 100 * r.p; });
  expect_the_brier_score("a.csv --percent");
}

TEST_F(Scales, ABaselineHasItsOwnAndNoQuoteAtItsEnds) {
  write_rows("a.csv", "question,probability,market,outcome", [](auto r) {
    return fmt::format("{},{},{},{}", r.question, 100 * r.p, r.number < 2 ? r.number : r.market,
                       r.y);
  });
  expect_refusal("a.csv --percent --baseline market", "--baseline-scale unit");
  const ProgramRun run = analyze("a.csv --percent --baseline market --baseline-scale unit");
  EXPECT_THAT(run.err, HasSubstr("counts as missing. Rows with one: 2."));
  EXPECT_THAT(file_text(here_ / "results/skill.csv"), HasSubstr(",178,"));
}

TEST_F(Scales, NewForecastsAreHeldToTheRunsScale) {
  write_probabilities("percents.csv", [](auto r) { return std::lround(100 * r.p); });
  write_probabilities("fractions.csv", [](auto r) { return r.p; });
  ASSERT_EQ(analyze("percents.csv --percent --recalibrate").status, 0);
  const std::string apply = "build/calsweep apply results fractions.csv --out new.csv";
  expect_failure(apply, 2, "--scale unit");
  ASSERT_EQ(shell(apply + " --scale unit").status, 0);
  EXPECT_THAT(file_text(here_ / "new.csv"),
              HasSubstr(fmt::format("\n0,{0},{1},{0}\n", rows_[0].p, rows_[0].y)));
  expect_failure("build/calsweep import percents.csv fractions.csv --out a.h5", 2,
                 "No probability in fractions.csv");
}

TEST_F(Scales, AFewZerosDoNotMakeMinusOneUnresolved) {
  const auto is_kept = [](const SyntheticRow& row) { return row.number > 1; };
  write_rows("a.csv", "probability,outcome",
             [&](auto r) { return fmt::format("{},{}", r.p, is_kept(r) ? 2 * r.y - 1 : 0); });
  expect_refusal("a.csv", "--outcomes 1,-1 --invalid skip");
  ASSERT_EQ(analyze("a.csv --outcomes 1,-1 --invalid skip").status, 0);
  EXPECT_NEAR(figure("brier"), brier(is_kept), kClose);
}

}  // namespace
}  // namespace calsweep
