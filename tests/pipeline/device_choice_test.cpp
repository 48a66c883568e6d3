#include "pipeline/device_choice.hpp"

#include <gmock/gmock.h>

namespace calsweep {
namespace {

using namespace pipeline;

TEST(DeviceChoice, SmallJobsTakeFewThreads) {
  const std::vector<Rule> rules = parse_rules("width:10", "none");
  EXPECT_EQ(useful_threads({7272, true, false, 2000, rules}, 128), 1);
  EXPECT_EQ(useful_threads({100'000'000, true, false, 2000, rules}, 128), 128);
}

TEST(DeviceChoice, OnlyLongJobsAreWorthAGpu) {
  const std::vector<Rule> rules = parse_rules("width:10", "width:5..20,quantile:5..20");
  EXPECT_FALSE(worth_a_gpu({7272, true, false, 2000, rules}, 1));
  EXPECT_TRUE(worth_a_gpu({100'000'000, true, false, 10'000, rules}, 16));
}

}  // namespace
}  // namespace calsweep
