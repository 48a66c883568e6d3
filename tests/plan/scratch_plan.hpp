// A plan file that lasts for one test.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace calsweep {

class ScratchPlan : public testing::Test {
 protected:
  ScratchPlan() { std::filesystem::create_directories(file_.parent_path()); }
  ~ScratchPlan() override { std::filesystem::remove_all(file_.parent_path()); }

  const std::filesystem::path& written(const std::string& text) {
    std::ofstream(file_, std::ios::binary) << text;
    return file_;
  }

  const std::filesystem::path file_ =
      testing::TempDir() + "calsweep-plan-" + std::to_string(getpid()) + "/plan.toml";
};

}  // namespace calsweep
