#include <gmock/gmock.h>

#include <fstream>

#include "calsweep/error.hpp"
#include "runtime/budget.hpp"
#include "runtime/grant.hpp"

namespace calsweep {
namespace {

using namespace runtime;

namespace fs = std::filesystem;

Grant granted_with(const std::map<std::string, std::string>& files) {
  std::string root = fs::temp_directory_path() / "calsweep-grant-XXXXXX";
  EXPECT_NE(mkdtemp(root.data()), nullptr);
  for (const auto& [name, text] : files) {
    fs::create_directories((fs::path(root) / name).parent_path());
    std::ofstream(fs::path(root) / name) << text;
  }
  const Grant grant = granted(root);
  fs::remove_all(root);
  return grant;
}

TEST(Grant, IsTheLeastOfEveryEnclosingCgroup) {
  const Grant grant = granted_with({{"proc/self/cgroup", "0::/slurm/job_7/step_0\n"},
                                    {"sys/fs/cgroup/slurm/job_7/memory.max", "300000000\n"},
                                    {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n"},
                                    {"sys/fs/cgroup/slurm/cpu.max", "50000 100000\n"}});
  EXPECT_EQ(grant.memory, 300'000'000);
  EXPECT_EQ(grant.cpus, 1);
}

TEST(Grant, ReadsVersionOne) {
  const Grant grant = granted_with({{"proc/self/cgroup", "4:memory:/job\n3:cpu,cpuacct:/job\n"},
                                    {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "200000000"},
                                    {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "-1"},
                                    {"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(grant.memory, 200'000'000);
  EXPECT_EQ(grant.cpus, granted_with({}).cpus);
}

TEST(Grant, KeepsToSlurmsVariables) {
  setenv("SLURM_MEM_PER_CPU", "100", 1);
  setenv("SLURM_CPUS_ON_NODE", "3", 1);
  EXPECT_EQ(granted_with({}).memory, 300 << 20);
  setenv("SLURM_MEM_PER_NODE", "200", 1);
  EXPECT_EQ(granted_with({}).memory, 200 << 20);
  for (const char* name : {"SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE", "SLURM_MEM_PER_NODE"})
    unsetenv(name);
}

TEST(Grant, StaysBelowTheMemoryAtWhichACgroupIsThrottled) {
  const Grant grant = granted_with({{"proc/self/cgroup", "0::/job\n"},
                                    {"sys/fs/cgroup/job/memory.max", "400000000\n"},
                                    {"sys/fs/cgroup/job/memory.high", "300000000\n"}});
  EXPECT_EQ(grant.memory, 300'000'000);
}

TEST(Grant, OfOneProcessKeepsToTheVariablesThatCountThreads) {
  setenv("SLURM_CPUS_PER_TASK", "6", 1);
  setenv("OMP_NUM_THREADS", "", 1);
  EXPECT_EQ(own_grant(64).cpus, 6);
  EXPECT_EQ(own_grant(4).cpus, 4);
  setenv("OMP_NUM_THREADS", "1,8", 1);
  EXPECT_EQ(own_grant(64).cpus, 1);
  EXPECT_EQ(threads_or_granted(0), 1);
  EXPECT_EQ(threads_or_granted(3), 3);
  for (const char* name : {"SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"}) unsetenv(name);
}

TEST(Budget, SharesNeverExceedTheWhole) {
  for (const std::uint64_t mebibytes : {140, 512, 4096, 1 << 20}) {
    for (const int threads : {1, 2, 128}) {
      const Budget budget = make_budget(mebibytes << 20, threads, 4 << 20);
      EXPECT_LE(budget.fixed + budget.rows + budget.terms + budget.slices + budget.wave,
                budget.memory);
      EXPECT_THAT(budget.threads, testing::AllOf(testing::Ge(1), testing::Le(threads)));
    }
  }
}

TEST(Budget, ARefusalNamesOneThatWorks) {
  const auto named_in = [](const auto& refused) -> std::uint64_t {
    try {
      refused();
    } catch (const InputError& error) {
      const std::string message = error.what();
      return std::stoull(message.substr(message.find("--memory ") + 9)) << 20;
    }
    return 0;
  };
  for (const int threads : {1, 64}) {
    const Budget least =
        make_budget(named_in([&] { make_budget(1, threads, 4 << 20); }), threads, 4 << 20);
    const Demands demands = {
        .stored = 1 << 20, .catalog = 1 << 26, .slices = 1 << 27, .wave = 1 << 30};
    Budget known = least;
    known.foresee(demands);
    // The first thing that does not fit names a size for the others too.
    const std::uint64_t more = named_in([&] { known.require_slices(demands.slices, "It"); });
    Budget then = make_budget(more, threads, 4 << 20);
    then.foresee(demands);
    EXPECT_GE(then.slices, demands.slices);
    EXPECT_GE(then.wave, demands.wave);
    EXPECT_NO_THROW(then.require_catalog());
    EXPECT_LE(
        then.fixed + 2 * demands.stored + demands.catalog + then.terms + then.slices + then.wave,
        more);
    EXPECT_LT(more, 2 * (then.fixed + demands.catalog + demands.slices + demands.wave));
  }
}

}  // namespace
}  // namespace calsweep
