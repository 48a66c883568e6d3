// Runs under damage, change and too little room.
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>

#include "input/archive.hpp"
#include "program_run.hpp"

namespace calsweep {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* kSmall = "data/synthetic_study.h5 --replicates 0";

class Pressure : public RunsProgram {
 protected:
  /// The most memory that the run held, in MiB.
  long peak_of(const std::string& arguments) {
    const std::string command = fmt::format(
        "cd '{}' && exec build/calsweep analyze --out results --force --device cpu {} >/dev/null "
        "2>&1",
        here_.string(), arguments);
    const pid_t child = fork();
    if (child == 0) _exit(execl("/bin/sh", "sh", "-c", command.c_str(), nullptr));
    int status = 0;
    rusage usage{};
    wait4(child, &status, 0, &usage);
    EXPECT_EQ(status, 0) << arguments;
    return usage.ru_maxrss / 1024;
  }

  void expect_one_refusal_to_name_a_size(std::string arguments) {
    arguments += " --threads 2";
    const ProgramRun refused = analyze(arguments + " --force --device cpu --memory 140M");
    ASSERT_EQ(refused.status, 2) << arguments;
    const long named = std::stol(refused.err.substr(refused.err.rfind("--memory ") + 9));
    const long used = peak_of(fmt::format("{} --memory {}M", arguments, named));
    EXPECT_LE(used, named) << arguments;
    EXPECT_LE(named, 3 * used) << arguments;
  }
};

TEST_F(Pressure, AFileThatChangesDuringTheReadIsRefused) {
  const std::string rows = "probability,outcome\n0.1,0\n";
  const std::vector<std::function<void()>> changes = {
      [&] { fs::rename(here_ / "other.csv", here_ / "a.csv"); },
      [&] {  // With its size and time as they were.
        const auto time = fs::last_write_time(here_ / "a.csv");
        std::fstream(here_ / "a.csv") << "probability,outcome\n0.9,1\n";
        fs::last_write_time(here_ / "a.csv", time);
      }};
  for (const auto& change : changes) {
    write("a.csv", rows);
    write("other.csv", "probability,outcome\n0.9,1\n");
    input::Archive archive(std::vector{here_ / "a.csv"}, {}, {});
    usleep(20'000);  // A file's times move in ticks of some milliseconds.
    EXPECT_THAT([&] { archive.read({}, [&](input::RowChunk&, int) { change(); }); },
                testing::ThrowsMessage<InputError>(HasSubstr("a.csv changed")));
  }
}

TEST_F(Pressure, LongLabelsStayInTheBudget) {
  std::string text = "probability,outcome,model\n";
  for (int row = 0; row < 20; ++row) text += fmt::format("0.5,{},{:x>60000}\n", row % 2, row);
  write("a.csv", text);
  EXPECT_LE(peak_of("a.csv --by model --memory 140M --sweep width:5..8"), 140);
}

TEST_F(Pressure, OneRefusalNamesASizeThatWorks) {
  ASSERT_EQ(shell("build/calsweep simulate --out a.h5 --rows 200000 --continuous").status, 0);
  expect_one_refusal_to_name_a_size("a.h5 --sweep width:2..200,quantile:2..200 --replicates 128");
  expect_one_refusal_to_name_a_size("a.h5 --sweep quantile:9998..10000 --replicates 128");

  std::string text = "probability,outcome,question,model\n";
  for (int row = 0; row < 26 * 200; ++row)
    text +=
        fmt::format("0.{:04},{},{},{}\n", row * 7919 % 10'000, row / 26 % 2, row / 26, row % 26);
  write("sides.csv", text);
  expect_one_refusal_to_name_a_size("sides.csv --compare model --bins width:1000");
}

TEST_F(Pressure, ManyAtomsAreCounted) {
  std::string text = "probability,outcome,d0,d1,d2,d3,d4\n";
  for (int row = 0; row < 999'000; ++row) {
    text += fmt::format("0.5,{},{},{},{},{},{}\n", row % 2, row & 15, row >> 4 & 15, row >> 8 & 15,
                        row >> 12 & 15, row >> 16);
  }
  write("a.csv", text);
  // A population for each bit of the row's number.
  constexpr std::array kDigitsWithBit = {"1,3,5,7,9,11,13,15", "2,3,6,7,10,11,14,15",
                                         "4,5,6,7,12,13,14,15", "8,9,10,11,12,13,14,15"};
  std::string populations = " --cluster none";
  for (int bit = 0; bit < 20; ++bit) {
    populations +=
        fmt::format(" --population 'b{}@1: d{} in ({})'", bit, bit / 4, kDigitsWithBit[bit % 4]);
  }
  expect_one_refusal_to_name_a_size("a.csv --replicates 0 --sweep none" + populations);
}

TEST_F(Pressure, TheDefaultBudgetKeepsToALimitOnAddresses) {
  const ProgramRun run = shell(fmt::format(
      "ulimit -v 1000000; build/calsweep analyze {} --device cpu --out results", kSmall));
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(file_text(here_ / "results/run.json"),
              testing::ContainsRegex("\"memory[a-z_]*\": [1-7][0-9]{8},"));
}

TEST_F(Pressure, NoPipeIsAwaited) {
  ASSERT_EQ(shell("mkdir saved old; mkfifo plan.toml saved/run.checkpoint old/results.h5").status,
            0);
  const std::string command = fmt::format("timeout 60 build/calsweep analyze {} ", kSmall);
  expect_failure(command + "--out results --plan plan.toml", 2, "is a pipe");
  expect_failure(command + "--out old --force", 2, "no part of an earlier result");
  EXPECT_THAT(shell(command + "--out results --checkpoint saved").err, HasSubstr("is damaged"));
  EXPECT_EQ(shell("echo 'seed = 5' | " + command + "--out piped --plan /dev/stdin").status, 0);
  EXPECT_THAT(file_text(here_ / "piped/run.json"), HasSubstr("\"seed\": 5"));
}

TEST_F(Pressure, ADeeplyDottedPlanIsRefused) {
  std::string key = "a";
  for (int level = 0; level < 50'000; ++level) key += ".a";
  for (const std::string& plan : {key + " = 1", "[" + key + "]",
                                  R"(bins = """x"""" # ')"
                                  "\n" +
                                      key + " = 1"}) {
    write("plan.toml", plan);
    expect_failure(fmt::format("build/calsweep analyze {} --out results --plan plan.toml", kSmall),
                   2, "dots");
  }
  write("plan.toml", "# " + key + "\nmissing-label = '" + key + "'\n");
  EXPECT_EQ(analyze(std::string(kSmall) + " --plan plan.toml").status, 0);
}

TEST_F(Pressure, ASummaryThatCannotBeWrittenFailsTheRun) {
  EXPECT_EQ(analyze(std::string(kSmall) + " --by model --period month --verbose >/dev/full").status,
            1);
}

TEST_F(Pressure, AnotherHostsStagingFolderStaysUntilItIsOld) {
  const fs::path live = here_ / ".results.partial-0000000011111111";
  const fs::path old = here_ / ".results.partial-0000000022222222";
  fs::create_directory(live);
  fs::create_directory(old);
  fs::last_write_time(old, fs::last_write_time(live) - std::chrono::days(31));
  ASSERT_EQ(analyze(kSmall).status, 0);
  EXPECT_TRUE(fs::exists(live));
  EXPECT_FALSE(fs::exists(old));
}

}  // namespace
}  // namespace calsweep
