#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "program_run.hpp"

namespace calsweep {
namespace {

using testing::HasSubstr;

class ApplyCommand : public RunsProgram {
 protected:
  void recalibrate(const std::string& options = "--by model") {
    ASSERT_EQ(
        analyze("data/synthetic_study.h5 --recalibrate --replicates 0 --sweep none " + options)
            .status,
        0);
  }

  /// The last cell of each row of new.csv.
  std::vector<std::string> added_cells() {
    std::istringstream lines(file_text(here_ / "new.csv"));
    std::vector<std::string> cells;
    for (std::string line; std::getline(lines, line);)
      cells.push_back(line.substr(line.rfind(',') + 1));
    return {cells.begin() + 1, cells.end()};
  }

  /// What a line in the table's maps of model=m2 makes of 0.9. By default it is the spline's
  /// middle.
  static double mapped(const std::filesystem::path& table, const std::string& method = "spline") {
    const std::string text = file_text(table), opening = "\nall,model=m2,all," + method + ',';
    const std::size_t first = text.find(opening);
    std::istringstream row(
        text.substr((method == "spline" ? text.find(opening, first + 1) : first) + opening.size()));
    double lower = 0, upper = 0, slope = 0, intercept = 0;
    char comma = 0;
    row >> lower >> comma >> upper >> comma >> slope >> comma >> intercept;
    return 1 / (1 + std::exp(-slope * std::log(9.0) - intercept));
  }

  const std::string apply_ = "build/calsweep apply results a.csv --out new.csv";
};

TEST_F(ApplyCommand, MapsOnlyTheGroupsThatPassedAndNamesTheOthers) {
  recalibrate();
  write("a.csv", "model,probability\nm2,0.9\nm1,0.90\nm9,0.9\nm2,\nm2,1\n");
  const ProgramRun run = shell(apply_);
  const std::vector<std::string> cells = added_cells();
  EXPECT_NEAR(std::stod(cells[0]), mapped(here_ / "results/recalibration_final.csv"), 1e-9);
  EXPECT_NEAR(std::stod(cells[0]), 0.79, 0.02);  // The truth.
  EXPECT_THAT(std::span(cells).subspan(1, 3), testing::ElementsAre("0.90", "0.9", ""));
  EXPECT_LT(std::stod(cells[4]), 1);
  EXPECT_THAT(run.out, testing::ContainsRegex("model=m1 +1 +left as it is: .*no gain shown"));
  EXPECT_THAT(run.out, testing::ContainsRegex("model=m9 +1 +left as it is: .*no such group"));

  ASSERT_EQ(shell(apply_ + " --method logistic --force").status, 0);
  EXPECT_NEAR(std::stod(added_cells()[0]),
              mapped(here_ / "results/recalibration_final.csv", "logistic"), 1e-9);
  ASSERT_EQ(shell(apply_ + " --method isotonic --force").status, 0);
  EXPECT_THAT(file_text(here_ / "results/recalibration_final.csv"),
              HasSubstr(fmt::format(",,,{},\n", added_cells()[0])));
}

TEST_F(ApplyCommand, CopiesEveryCellOfFilesWhoseColumnsDiffer) {
  recalibrate();
  write(
      "a.csv",
      "note,model,probability\n\"two\nlines, \"\"quoted\"\"\",m1,0.5\n=1+1,m1,0.5\n-0.25,m1,0.5\n");
  write("b.jsonl", R"({"probability": 0.25, "model": "m3", "id": "007"})");
  ASSERT_EQ(shell("build/calsweep apply results a.csv b.jsonl --out new.csv").status, 0);
  EXPECT_EQ(file_text(here_ / "new.csv"),
            "note,model,probability,id,recalibrated\n\"two\nlines, \"\"quoted\"\"\",m1,0.5,,0.5\n"
            "'=1+1,m1,0.5,,0.5\n-0.25,m1,0.5,,0.5\n,m3,0.25,007,0.25\n");
}

TEST_F(ApplyCommand, KeepsTheOrderOfRowsAndOfErrorsOnManyThreads) {
  recalibrate();
  constexpr int kRows = 300'000;
  const auto rows_with_faults_at = [](int first, int second) {
    std::string text = "model,probability,id\n";
    for (int row = 0; row < kRows; ++row)
      text += fmt::format("m{},{}.{},{}\n", 1 + row % 2, row == first || row == second ? 7 : 0,
                          row + 1, row / 3);
    return text;
  };
  write("a.csv", rows_with_faults_at(-1, -1));
  ASSERT_EQ(shell("build/calsweep import a.csv --out a.h5").status, 0);
  for (const std::string file : {"a.csv", "a.h5"}) {
    const std::string apply = fmt::format("build/calsweep apply results {} --force --out ", file);
    ASSERT_EQ(shell(apply + "one.csv --threads 1").status, 0);
    ASSERT_EQ(shell(apply + "new.csv --threads 5").status, 0);
    EXPECT_EQ(added_cells().size(), kRows);
    EXPECT_TRUE(file_text(here_ / "new.csv") == file_text(here_ / "one.csv")) << file;
  }
  write("a.csv", rows_with_faults_at(150'000, 299'000));
  expect_failure(apply_ + " --force --threads 5", 2, "line 150002");
}

TEST_F(ApplyCommand, KeepsTheScaleOfTheFile) {
  recalibrate();
  write("a.csv", "model,chance\nm2,90\n");
  ASSERT_EQ(shell(apply_ + " --percent --probability chance").status, 0);
  EXPECT_NEAR(std::stod(added_cells()[0]), 100 * mapped(here_ / "results/recalibration_final.csv"),
              1e-7);
}

TEST_F(ApplyCommand, DerivesWhatTheMapNeedsAndNothingOfTheOutcome) {
  recalibrate(
      "--by model --derive 'p: min(probability, 1)' --derive 'y: outcome' --probability p "
      "--outcome y");
  write("a.csv", "model,probability\nm2,0.9\n");
  ASSERT_EQ(shell(apply_).status, 0);
  EXPECT_NEAR(std::stod(added_cells()[0]), mapped(here_ / "results/recalibration_final.csv"), 1e-9);
  write("a.csv", "model,chance\nm2,0.9\n");
  expect_failure(apply_ + " --force", 2, "no column \"probability\"");
}

TEST_F(ApplyCommand, GivesARowForEachForecaster) {
  recalibrate("--forecasters probability,market --by forecaster");
  write("a.csv", "question,probability,market\nq,0.9,0.8\n");
  ASSERT_EQ(shell(apply_).status, 0);
  EXPECT_THAT(file_text(here_ / "new.csv"),
              testing::MatchesRegex("question,probability,forecaster,recalibrated\n"
                                    "q,0.9,probability,0.8[0-9]+\nq,0.8,market,0.8\n"));
}

TEST_F(ApplyCommand, TellsOfRaggedRowsOnce) {
  recalibrate();
  write("a.csv", "model,probability\nm2,0.9\nm2\nm2\nm2,0.9\n");
  EXPECT_EQ(shell(apply_ + " --ragged skip").err,
            "calsweep: note: Ragged rows that are left out: 2. The first is line 3 of a.csv.\n");
}

TEST_F(ApplyCommand, UsesTheJudgedMapsOfTheFirstReleaseAndSaysSo) {
  const auto released = source_folder() / "tests/released/0.1.0/results";
  std::filesystem::create_directory_symlink(released, here_ / "results");
  write("a.csv", "model,probability\nm2,0.9\n");
  EXPECT_THAT(shell(apply_).out, HasSubstr("only the maps that were judged"));
  EXPECT_NEAR(std::stod(added_cells()[0]), mapped(released / "recalibration_maps.csv", "logistic"),
              1e-9);
  expect_failure(apply_ + " --force --method spline", 2, "--method logistic");
}

TEST_F(ApplyCommand, RefusesAndWritesNothing) {
  write("a.csv", "model,probability\nm2,0.9\nm2,1.5\n");
  expect_failure(apply_, 2, "has no run.json");
  ASSERT_EQ(analyze("data/ten_forecasts.csv").status, 0);
  expect_failure(apply_, 2, "without --recalibrate");
  recalibrate("--by model --force");
  expect_failure(apply_, 2, "line 3");
  expect_failure("build/calsweep apply results a.csv --out a.csv --force", 2, "one of the inputs");
  ASSERT_EQ(shell(apply_ + " --invalid skip").status, 0);
  expect_failure(apply_ + " --invalid skip", 2, "--force");
  expect_failure("build/calsweep apply results new.csv --out newer.csv", 2, "already");
  write("a.csv", "probability\n0.9\n");
  expect_failure(apply_ + " --force", 2, "model");
}

}  // namespace
}  // namespace calsweep
