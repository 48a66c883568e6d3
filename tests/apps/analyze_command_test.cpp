#include <nlohmann/json.hpp>

#include "program_run.hpp"

namespace calsweep {
namespace {

using namespace runtime;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class AnalyzeCommand : public RunsProgram {
 protected:
  void expect_refusal(const std::string& arguments, const std::string& message) {
    expect_failure("build/calsweep analyze --out results " + arguments, 2, message);
  }

  void write_archive(const std::string& name, const std::vector<double>& probabilities,
                     const std::vector<double>& outcomes) {
    const Hdf5Handle file(
        H5Fcreate((here_ / name).c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT));
    for (const auto& [column, values] :
         {std::pair{"probability", probabilities}, std::pair{"outcome", outcomes}}) {
      const hsize_t rows = values.size();
      const Hdf5Handle space(H5Screate_simple(1, &rows, nullptr));
      const Hdf5Handle dataset(H5Dcreate2(file.get(), column, H5T_NATIVE_DOUBLE, space.get(),
                                          H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
      H5Dwrite(dataset.get(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    }
  }

  nlohmann::json run_record() {
    return nlohmann::json::parse(file_text(here_ / "results/run.json"));
  }
};

TEST_F(AnalyzeCommand, ShowsTheWorkedExample) {
  const ProgramRun run = analyze("data/ten_forecasts.h5 --bins width:2 --sweep quantile:2");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out,
              ContainsRegex(R"(\[0, 0.5\] +8 +8 +0.275 +0.375 +\[0.137, 0.694\] +sparse +#{12})"));
  EXPECT_THAT(run.out, ContainsRegex(R"(\(0.5, 1\] +2 +2 +0.850 +1.000 .* sparse +###)"));
  EXPECT_THAT(run.out, HasSubstr("10 resolved rows"));
  EXPECT_THAT(run.out, HasSubstr("a boundary goes to the lower bin; rounded to 9 decimals"));
  EXPECT_THAT(run.out, HasSubstr("No gap shown"));
  EXPECT_THAT(names_in(here_ / "results"),
              testing::IsSupersetOf({"bins.csv", "rules.csv", "slices.csv", "histogram.csv",
                                     "findings.csv", "results.h5", "run.json"}));
}

TEST_F(AnalyzeCommand, ShowsEnoughPlacesForANarrowInterval) {
  write_archive("a.h5", std::vector(10'000, 0.0001), std::vector(10'000, 0.0));
  EXPECT_THAT(analyze("a.h5").out, HasSubstr("[0.00000, 0.00038]"));
}

TEST_F(AnalyzeCommand, RecordsTheRun) {
  ASSERT_EQ(analyze("data/synthetic_study.h5 --decimals 1 --seed 010 --device cpu").status, 0);
  nlohmann::json run = run_record();
  EXPECT_EQ(run["format_version"], 1);
  EXPECT_EQ(run["plan"]["seed"], 10);
  EXPECT_EQ(run["plan"]["bins"], "width:10");
  EXPECT_EQ(run["locked"], false);
  EXPECT_EQ(run["inputs"][0]["size"], file_size(here_ / "data/synthetic_study.h5"));
  EXPECT_GT(run["rounded_values"], 15'000);
  EXPECT_EQ(run["resampling"]["unit"], "question");
  EXPECT_THAT(run["device"].get<std::string>(), HasSubstr("cpu"));
  EXPECT_FALSE(run["phase_seconds"].empty());
}

TEST_F(AnalyzeCommand, RefusesBadInputAndLeavesNothing) {
  write_archive("unequal.h5", {0.1, 0.2, 0.3}, {0, 1});
  write_archive("percent.h5", {0.1, 70}, {0, 1});
  write_archive("tie.h5", {0.1, 0.7}, {0, 0.5});
  write("cut.h5", file_text(here_ / "data/synthetic_study.h5").substr(0, 20'000));
  expect_refusal("absent.h5", "absent.h5");
  expect_refusal("data/synthetic_study.h5 --probability chance", "market");
  expect_refusal("unequal.h5", "outcome");
  expect_refusal("percent.h5", "--percent");
  expect_refusal("tie.h5", "0.5");
  expect_refusal("cut.h5", "cut.h5");
  write("untimed.csv", "probability,outcome,time\n0.2,0,2025-04-01\n0.7,1,\n");
  expect_refusal("untimed.csv --cluster time:month", "line 3");
  expect_refusal("untimed.csv --cluster time:month", "--invalid skip");
}

TEST_F(AnalyzeCommand, RefusesBadOptionsAndLeavesNothing) {
  for (const auto& [option, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"--bins width:0", "width:0"},
           {"--bins width:99999999999", "width:99999999999"},
           {"--sweep width:1..999999999", "width:1..999999999"},
           {"--replicates 99999999999", "--replicates"},
           {"--replicates -1", "--replicates"},
           {"--confidence 95", "--confidence"},
           {"--seed 1 --seed 2", "one value"},
           {"--memory lots", "512M"},
           {"--threads -2", "--threads"},
           {"--device tpu", "tpu"},
           {"--replicate 5", "--replicate"},
           {"--plan absent.toml", "absent.toml"},
           {"--population 'a@1: outcome == 1'", "outcome column"},
           {"--population 'a@1: price > 1'", "price"},
           {"--by question --period day --by market --compare question", "limit"},
           {"--pair-by question", "--compare"},
           {"--compare model --cluster none", "--cluster"}}) {
    expect_refusal("data/synthetic_study.h5 " + option, message);
  }
  expect_failure("build/calsweep analyze data/ten_forecasts.h5", 2, "--out DIR");
}

TEST_F(AnalyzeCommand, AFailingMachineLeavesNothing) {
  const std::string command = "build/calsweep analyze data/synthetic_study.h5 --out results";
  expect_failure("ulimit -f 20; " + command, 1, "File too large");
  expect_failure("CUDA_VISIBLE_DEVICES= " + command + " --device cuda", 1, "needs a GPU");
}

TEST_F(AnalyzeCommand, KeepsAnEarlierResultUntilTheNewOneIsWhole) {
  ASSERT_EQ(analyze("data/ten_forecasts.h5").status, 0);
  const std::string earlier = file_text(here_ / "results/bins.csv");
  expect_refusal("data/synthetic_study.h5", "--force");
  expect_refusal("data/synthetic_study.h5 --force --by absent", "absent");
  EXPECT_EQ(file_text(here_ / "results/bins.csv"), earlier);
  EXPECT_EQ(analyze("data/synthetic_study.h5 --force --recalibrate --compare model").status, 0);
  EXPECT_EQ(analyze("data/ten_forecasts.h5 --force").status, 0);
}

TEST_F(AnalyzeCommand, ALockHoldsTheFileAndTheFlags) {
  write("plan.toml", "bins = 'width:4'\nsweep = 'width:5'\n");
  ASSERT_EQ(shell("build/calsweep lock plan.toml").status, 0);
  const std::string locked = "data/ten_forecasts.h5 --plan plan.toml ";
  expect_refusal(locked + "--bins width:2", R"(bins is locked as "width:4", not "width:2")");
  const ProgramRun run = analyze(locked + "--sweep quantile:2 --threads 1 --memory 1G");
  EXPECT_THAT(run.out, HasSubstr("Locked at"));
  EXPECT_EQ(run_record()["locked"], true);
  EXPECT_THAT(run_record()["lock"]["rules_added_afterwards"], ElementsAre("quantile:2"));
  EXPECT_THAT(file_text(here_ / "results/rules.csv"), HasSubstr("width:5"));
  write("plan.toml", "bins = 'width:4'\nsweep = 'width:5'\nseed = 3\n");
  expect_refusal(locked + "--force", "seed is locked");

  write("wrong.toml", "replicates = -5\n");
  expect_failure("build/calsweep lock wrong.toml", 2, "replicates");
}

TEST_F(AnalyzeCommand, LabelsCannotDriveTheTerminal) {
  write("a.csv", "probability,outcome,model\n0.2,0,\x1B[2J\n0.7,1,b\n");
  const ProgramRun run = analyze("a.csv --by model");
  EXPECT_THAT(run.out, HasSubstr("model=\\x1b[2J"));
  EXPECT_THAT(run.out + run.err, Not(HasSubstr("\x1B")));
}

}  // namespace
}  // namespace calsweep
