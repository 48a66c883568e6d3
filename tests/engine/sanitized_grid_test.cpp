// The GPU's kernels over their real launches, compiled with the address and undefined-behaviour
// sanitizers.
#include <gtest/gtest.h>

#include "engine/engine.hpp"
#include "engine/self_check.hpp"
#include "kernels/grid_kernels.hpp"
#include "kernels/sum_tallies.hpp"
#include "sample.hpp"

namespace calsweep::test {
namespace {

TEST(SanitizedGrid, PassesTheSelfCheck) {
  EXPECT_EQ(first_difference(*serial_grid_backend(1 << 30), *cpu_backend(1)), std::nullopt);
}

TEST(SanitizedGrid, TilesRaggedWorkIntoATinyMemory) {
  const auto tiny = serial_grid_backend(std::size_t{3} << 20);
  for (const std::size_t rows : {1, 33, 2999}) {
    for (const bool clustered : {true, false}) {
      const Sample sample = random_sample(rows, 700, 20, rows);
      Plan plan;
      plan.replicates = 769;
      plan.by = {"model"};
      (clustered ? plan.compare : plan.input.cluster) = clustered ? "model" : "none";
      EXPECT_EQ(first_difference(collect_tables(sample.arrays(), plan, one_thread(), tiny.get()),
                                 analyze_sample(sample, plan)),
                std::nullopt);
    }
  }
}

TEST(SanitizedGrid, RefusesAMemoryThatHoldsNoTile) {
  const auto full = serial_grid_backend(4096);
  EXPECT_THROW(collect_tables(random_sample(99, 9, 20, 1).arrays(), {}, one_thread(), full.get()),
               MachineError);
}

TEST(SanitizedGrid, SumsTalliesAtTheEndsOfTheAxis) {
  const std::vector<std::uint32_t> positions = {0, kTicksInOne % kPageTicks};
  for (const std::uint64_t rows : {std::uint64_t{1}, std::uint64_t{1} << 38}) {
    const std::vector<Tally> tallies(2, {rows, rows, rows});
    for (const Tick page_start : {Tick{0}, kTicksInOne / kPageTicks * kPageTicks}) {
      EXPECT_EQ(sum_tallies(positions.data(), tallies.data(), 2, page_start).count(), 4 * rows);
    }
  }
}

TEST(SanitizedGrid, LaunchesStayInsideCudasLimits) {
  const grid::Geometry largest = {grid::Geometry::kMostThreads};
  EXPECT_LE(largest.kBlockThreads, 1024);
  EXPECT_LE(largest.blocks(), 0x7FFF'FFFF);
  EXPECT_GE(std::uint64_t{largest.blocks()} * largest.kBlockThreads, largest.threads);
}

}  // namespace
}  // namespace calsweep::test
