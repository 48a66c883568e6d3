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
  EXPECT_FALSE(worth_a_gpu(guessed_core_seconds({7272, true, false, 2000, rules}), 1));
  EXPECT_TRUE(worth_a_gpu(guessed_core_seconds({100'000'000, true, false, 10'000, rules}), 16));
}

/// 200,000 rows with 100 different forecasts. Each cluster's rows have `cells` of those.
double seconds_for_million_replicates(std::uint32_t clusters, std::uint32_t cells) {
  constexpr RowFormat kFormat = {.cluster = true};
  engine::StoredRows rows;
  rows.clustered = true;
  rows.most_ticks = 100;
  rows.catalog.slices.resize(1);
  rows.by_cluster = engine::RowStore(kFormat, 1, 1 << 28, testing::TempDir());
  for (std::uint32_t at = 0; at < 200'000; ++at) {
    const std::uint32_t cluster = at % clusters;
    const Tick tick = at / clusters % cells * (kTicksInOne / 100);
    rows.by_cluster.writer(0).add(engine::kBuckets - 1 - cluster % engine::kBuckets,
                                  {forecast_key(tick, Outcome::no), 0, cluster}, kFormat);
  }
  runtime::Team team;
  return core_seconds({200'000, true, false, 1'000'000, {}}, rows, team);
}

TEST(DeviceChoice, TheTimeFollowsEntriesAndNotRows) {
  // 1e11 entry-replicates and 6e10 weights a second, and 0.005 s to gather the rows.
  EXPECT_NEAR(seconds_for_million_replicates(2000, 100), 2 + 0.0333 + 0.005, 1e-3);
  EXPECT_NEAR(seconds_for_million_replicates(2000, 5), 0.1 + 0.0333 + 0.005, 1e-3);
  EXPECT_NEAR(seconds_for_million_replicates(4, 100), 0.004 + 0.0001 + 0.005, 1e-3);
}

}  // namespace
}  // namespace calsweep
