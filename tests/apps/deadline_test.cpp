// Which rows a deadline keeps from being scored.
#include "synthetic_rows.hpp"

namespace calsweep {
namespace {

using testing::HasSubstr;

class Deadlines : public WritesRows {
 protected:
  void write_times(const auto& time_and_deadline) {
    write_rows("a.csv", "question,probability,outcome,time,deadline", [&](const SyntheticRow& row) {
      return fmt::format("{},{},{},{}", row.question, row.p, row.y, time_and_deadline(row));
    });
  }
};

TEST_F(Deadlines, AForecastAfterItsDeadlineIsNotScored) {
  const auto is_late = [](const SyntheticRow& row) { return row.number % 3 == 2; };
  write_times([](auto r) {
    constexpr std::array<std::array<const char*, 3>, 2> kRows = {
        {{"2025-03-01,2025-03-08", "2025-03-08T23:59,2025-03-08", "2025-03-09,2025-03-08"},
         {"2025-03-01,2025-03-08T12:00", "2025-03-08T12:00,2025-03-08T12:00",
          "2025-03-08T12:01,2025-03-08T12:00"}}};
    return kRows[r.question % 2][r.number % 3];
  });
  EXPECT_THAT(analyze("a.csv").out, HasSubstr("not scored: 60 of 180"));
  EXPECT_EQ(figure("late"), 60);
  EXPECT_EQ(figure("unresolved"), 60);
  EXPECT_NEAR(figure("brier"), brier(std::not_fn(is_late)), 1e-8);
  for (const char* option : {"--late keep", "--deadline none"}) {
    ASSERT_EQ(analyze(fmt::format("a.csv --force {}", option)).status, 0);
    EXPECT_EQ(figure("resolved"), 180) << option;
  }
}

TEST_F(Deadlines, AnArchiveThatIsMostlyLateIsRefused) {
  write_times([](auto) { return "2025-06-01,2025-03-08"; });
  expect_failure("build/calsweep analyze a.csv --out results", 2, "--late keep");
}

TEST_F(Deadlines, OverdueRowsAreCountedAndShownBesideTheVerdict) {
  write_rows("a.csv", "question,probability,outcome,deadline", [](auto r) {
    return fmt::format("{},{},{},2025-03-08", r.question, r.p,
                       r.question % 4 == 0 ? "" : std::to_string(r.y));
  });
  EXPECT_THAT(analyze("a.csv").out, HasSubstr("45 forecasts were due by 2025-03-08"));
  EXPECT_EQ(figure("overdue"), 45);
}

TEST_F(Deadlines, NumbersOfAnUnknownUnitAreRefused) {
  write_times([](auto) { return "2025-06-01,45831"; });
  expect_failure("build/calsweep analyze a.csv --out results", 2, "--time-unit excel");
  ASSERT_EQ(analyze("a.csv --time-unit excel").status, 0);
  EXPECT_THAT(file_text(here_ / "results/run.json"), HasSubstr("2025-06-23"));
  expect_failure("build/calsweep analyze a.csv --out b --time-unit 'days since 01-01-01'", 2,
                 "days since 2000-01-01");
  write_times([](auto) { return "2025-06-01,soon"; });
  expect_failure("build/calsweep analyze a.csv --out b", 2, "--deadline none");
}

}  // namespace
}  // namespace calsweep
