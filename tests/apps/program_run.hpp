// Runs the built program as a user would: from a shell, in a folder of its own.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "tests/results/written_files.hpp"
#include "tests/source_folder.hpp"

namespace calsweep {

struct ProgramRun {
  int status = 0;
  std::string out;
  std::string err;
};

/// The folder has the links `build` and `data`, as a checkout does.
class RunsProgram : public WritesFiles {
 protected:
  RunsProgram() {
    namespace fs = std::filesystem;
    fs::create_directory(here_);
    fs::create_directory_symlink(fs::read_symlink("/proc/self/exe").parent_path(), here_ / "build");
    fs::create_directory_symlink(source_folder() / "data", here_ / "data");
  }

  /// Stops at the first command that fails.
  ProgramRun shell(const std::string& commands) {
    std::ofstream(folder / "script") << commands << '\n';
    const int status = std::system(
        ("cd '" + here_.string() + "' && sh -e ../script >../stdout 2>../stderr").c_str());
    return {WEXITSTATUS(status), file_text(folder / "stdout"), file_text(folder / "stderr")};
  }

  ProgramRun analyze(const std::string& arguments) {
    return shell("build/calsweep analyze --out results " + arguments);
  }

  /// The command must print no result, and leave no file.
  void expect_failure(const std::string& command, int status, const std::string& message) {
    const auto before = names_in(here_);
    const ProgramRun run = shell(command);
    EXPECT_EQ(run.status, status) << command;
    EXPECT_THAT(run.err, testing::HasSubstr(message)) << command;
    EXPECT_EQ(run.out, "") << command;
    EXPECT_EQ(names_in(here_), before) << command;
  }

  void write(const std::string& name, const std::string& text) {
    std::ofstream(here_ / name, std::ios::binary) << text;
  }

  const std::filesystem::path here_ = folder / "here";
};

}  // namespace calsweep
