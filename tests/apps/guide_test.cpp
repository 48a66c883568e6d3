// A guide's `sh` blocks are run, and its `text` blocks are lines that they must print.
#include <sstream>

#include "program_run.hpp"

namespace calsweep {
namespace {

class Guide : public RunsProgram, public testing::WithParamInterface<const char*> {};

TEST_P(Guide, PrintsWhatItShows) {
  std::istringstream guide(file_text(source_folder() / "docs" / GetParam()));
  std::string commands;
  std::vector<std::string> shown;
  std::string fence;
  for (std::string line; std::getline(guide, line);) {
    if (line.starts_with("```")) {
      fence = fence.empty() ? line : "";
    } else if (fence == "```sh") {
      commands += line + '\n';
    } else if (fence == "```text" && line != "...") {
      shown.push_back(line);
    }
  }
  ASSERT_FALSE(shown.empty());
  const ProgramRun run = shell(commands);
  ASSERT_EQ(run.status, 0) << run.err;
  for (const std::string& line : shown) EXPECT_THAT(run.out, testing::HasSubstr(line));
}

INSTANTIATE_TEST_SUITE_P(Docs, Guide,
                         testing::Values("../README.md", "start.md", "market.md", "shapes.md",
                                         "study.md", "decisions.md", "recalibration.md",
                                         "verdict.md"));

}  // namespace
}  // namespace calsweep
