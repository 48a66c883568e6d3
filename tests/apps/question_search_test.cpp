// The column of questions, where it has another name.
#include <cmath>

#include "core/scrambled.hpp"
#include "synthetic_rows.hpp"

namespace calsweep {
namespace {

using testing::HasSubstr;
using testing::Not;

class QuestionSearch : public WritesRows {};

TEST_F(QuestionSearch, FindsItAndNamesItFirst) {
  write_rows("a.csv", "desk,ticker,probability,outcome", [](auto r) {
    return fmt::format("{},T{},{},{}", r.number % 3, r.question, r.p, r.y);
  });
  EXPECT_THAT(analyze("a.csv --compare desk").out.substr(0, 900), HasSubstr("\"ticker\""));
  EXPECT_EQ(figure("clusters"), 60);
  EXPECT_THAT(analyze("a.csv --force --cluster none").out, Not(HasSubstr("ticker")));
  EXPECT_EQ(figure("clusters"), 180);
}

TEST_F(QuestionSearch, NeverTakesWhatWasMadeFromTheOutcome) {
  write_rows("a.csv", "probability,outcome,dollars,cents,remark", [](auto r) {
    const long cents = std::lround(100 * (r.y - r.p));
    return fmt::format("{},{},{},{},{} {}", r.p, r.y, static_cast<double>(cents) / 100, 500 + cents,
                       cents > 0 ? "won" : "lost", std::abs(cents));
  });
  EXPECT_THAT(analyze("a.csv").out, Not(HasSubstr("--question")));
  EXPECT_EQ(figure("clusters"), 180);
}

TEST_F(QuestionSearch, RefusesAColumnWithGaps) {
  write_rows("a.csv", "ticker,probability,outcome", [](auto r) {
    return fmt::format("{},{},{}", r.number == 0 ? "" : std::to_string(r.question), r.p, r.y);
  });
  expect_failure("build/calsweep analyze a.csv --out results", 2,
                 "--question ticker --invalid skip");
  ASSERT_EQ(analyze("a.csv --question ticker --invalid skip").status, 0);
  EXPECT_EQ(figure("clusters"), 60);
}

TEST_F(QuestionSearch, ResamplesALooserGroupButNoClosingPrice) {
  std::string events = "event,probability,outcome\n", prices = events;
  for (std::uint64_t row = 0; row < 4000; ++row) {
    const std::uint64_t event = row % 100, luck = scrambled(row + 1000) % 100;
    events += fmt::format("{},0.5,{}\n", event, (scrambled(event) + (luck < 10 ? 1 : 0)) % 2);
    prices += fmt::format("{},0.5,{:d}\n", event, luck < event);
  }
  write("a.csv", events);
  write("b.csv", prices);
  ASSERT_EQ(analyze("a.csv").status, 0);
  EXPECT_EQ(figure("clusters"), 100);
  ASSERT_EQ(analyze("b.csv --force").status, 0);
  EXPECT_EQ(figure("clusters"), 4000);
}

TEST_F(QuestionSearch, GivesTheSameTablesThoughTheFirstRowsRepeatNoLabel) {
  constexpr int kQuestions = 100'000;
  const auto line = [](int question, int model) {
    return fmt::format("{},{},0.{},{}\n", model, question, 4 + model, scrambled(question) % 2);
  };
  std::string by_model = "model,market,probability,outcome\n", by_question = by_model;
  for (int row = 0; row < 2 * kQuestions; ++row) {
    by_model += line(row % kQuestions, row / kQuestions);
    by_question += line(row / 2, row % 2);
  }
  write("a.csv", by_model);
  write("b.csv", by_question);
  ASSERT_EQ(analyze("a.csv --replicates 64 --threads 2").status, 0);
  EXPECT_EQ(figure("clusters"), kQuestions);
  const std::string slices = file_text(here_ / "results/slices.csv");
  ASSERT_EQ(analyze("b.csv --replicates 64 --threads 1 --force").status, 0);
  EXPECT_EQ(file_text(here_ / "results/slices.csv"), slices);
}

}  // namespace
}  // namespace calsweep
