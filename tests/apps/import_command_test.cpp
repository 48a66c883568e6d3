#include "program_run.hpp"

namespace calsweep {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

class ImportCommand : public RunsProgram {
 protected:
  ImportCommand() {
    write("april.csv", "probability,outcome,question\n0.2,0,a\n0.7,1,b\n");
    write("may.jsonl", R"({"probability": 0.9, "outcome": true, "question": "c"})");
  }

  std::string import(const std::string& arguments) {
    const ProgramRun run = shell("build/calsweep import --out a.h5 " + arguments);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.out;
  }

  void expect_refused(const std::string& arguments, const std::string& message) {
    const std::string before = file_text(here_ / "a.h5");
    expect_failure("build/calsweep import --out a.h5 " + arguments, 2, message);
    EXPECT_TRUE(file_text(here_ / "a.h5") == before) << arguments;
  }

  std::vector<double> probabilities() { return read_numbers(here_ / "a.h5", "probability"); }
};

TEST_F(ImportCommand, JoinsFilesAndListsTheirColumns) {
  const std::string out = import("april.csv may.jsonl --threads 2");
  EXPECT_THAT(out, HasSubstr("Wrote 3 rows to a.h5."));
  EXPECT_THAT(out, ContainsRegex("probability +float64\n +outcome +float64\n +question +text"));
  EXPECT_THAT(probabilities(), ElementsAre(0.2, 0.7, 0.9));
}

TEST_F(ImportCommand, TheArchiveGivesTheTextsTables) {
  write("games.csv", "chance;won;day\n12,5;W;03/04/2025\n70;L;05/04/2025\n40;;02/06/2025\n");
  const std::string columns =
      " --probability chance --outcome won --time day --percent --outcomes W,L";
  import("games.csv --date-order dmy" + columns);
  ASSERT_EQ(analyze("games.csv --date-order dmy --period month" + columns).status, 0);
  const std::string from_text = file_text(here_ / "results/bins.csv");
  ASSERT_EQ(analyze("a.h5 --force --period month" + columns).status, 0);
  EXPECT_THAT(from_text, HasSubstr(",2025-06,"));
  EXPECT_TRUE(file_text(here_ / "results/bins.csv") == from_text);
}

TEST_F(ImportCommand, ChangesAnArchiveOnlyWhenTold) {
  import("april.csv");
  expect_refused("may.jsonl", "--append");
  EXPECT_THAT(import("may.jsonl --append"), HasSubstr("to a.h5, which now has 3."));
  expect_refused("april.csv --append", "count twice");
  EXPECT_THAT(import("april.csv --append --force"), HasSubstr("Added 2 rows"));
  EXPECT_THAT(probabilities(), ElementsAre(0.2, 0.7, 0.9, 0.2, 0.7));
  import("may.jsonl --force");
  EXPECT_THAT(probabilities(), ElementsAre(0.9));
}

TEST_F(ImportCommand, TakesOtherColumnsOnlyAsAUnion) {
  write("priced.csv", "probability,outcome,question,market\n0.4,0,d,0.5\n");
  expect_refused("april.csv priced.csv", "--union");
  import("april.csv priced.csv --union");
  EXPECT_THAT(read_numbers(here_ / "a.h5", "market"),
              ElementsAre(testing::IsNan(), testing::IsNan(), 0.5));
}

TEST_F(ImportCommand, FailsWithoutLeavingAFile) {
  write("ragged.csv", "probability,outcome\n0.2,0\n0.7\n");
  expect_refused("absent.csv", "absent.csv");
  expect_refused("ragged.csv", "line 3");
  expect_refused("april.csv --append", "Leave out --append");
  expect_refused("april.csv --threads -1", "--threads");
  expect_failure("build/calsweep import april.csv", 2, "--out");
  expect_failure("ulimit -f 1; build/calsweep import april.csv --out a.h5", 1, "File too large");
}

}  // namespace
}  // namespace calsweep
