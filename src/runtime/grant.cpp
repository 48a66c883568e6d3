#include "runtime/grant.hpp"

#include <omp.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>

namespace calsweep::runtime {
namespace {

namespace fs = std::filesystem;

/// The file's number at `index`, or 0 where there is no limit.
std::uint64_t limit_in(const fs::path& file, int index = 0) {
  std::ifstream in(file);
  std::int64_t value = 0;
  for (int at = 0; at <= index; ++at) {
    if (!(in >> value)) return 0;
  }
  return value > 0 ? value : 0;
}

void apply_limits(const fs::path& group, Grant& grant) {
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (const auto bytes = limit_in(group / name)) grant.memory = std::min(grant.memory, bytes);
  }
  const auto apply_quota = [&](std::uint64_t quota, std::uint64_t period) {
    if (quota == 0 || period == 0) return;
    grant.cpus =
        static_cast<int>(std::min<std::uint64_t>(grant.cpus, (quota + period - 1) / period));
  };
  apply_quota(limit_in(group / "cpu.max"), limit_in(group / "cpu.max", 1));
  apply_quota(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us"));
}

/// 0 if it is not set.
std::uint64_t number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : 0;
}

/// Slurm may enforce its grant by watching the job, with no cgroup to show it.
void apply_slurm(Grant& grant) {
  for (const std::uint64_t mebibytes :
       {number_in("SLURM_MEM_PER_NODE"),
        number_in("SLURM_MEM_PER_CPU") * number_in("SLURM_CPUS_ON_NODE"),
        number_in("SLURM_MEM_PER_GPU") * number_in("SLURM_GPUS_ON_NODE")}) {
    if (mebibytes > 0) grant.memory = std::min(grant.memory, mebibytes << 20);
  }
}

}  // namespace

Grant granted(const fs::path& root) {
  Grant grant = {omp_get_num_procs(),
                 static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is ID:CONTROLLERS:PATH.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    fs::path group = root / "sys/fs/cgroup" / controllers;
    apply_limits(group, grant);
    for (const fs::path& name : fs::path(path).relative_path()) apply_limits(group /= name, grant);
  }
  apply_slurm(grant);
  return grant;
}

Grant own_grant(int cpus) {
  for (const char* variable : {"SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"}) {
    if (const auto most = number_in(variable))
      cpus = static_cast<int>(std::min<std::uint64_t>(cpus, most));
  }
  // A thread reserves a stack, and an arena of the allocator that takes twice its size to align.
  constexpr std::uint64_t kThreadReserve = (8 + 128) << 20;
  const auto room_under = [](auto resource, int place_in_statm) -> std::uint64_t {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return UINT64_MAX / 2;
    const std::uint64_t used = limit_in("/proc/self/statm", place_in_statm) * sysconf(_SC_PAGESIZE);
    return limit.rlim_cur - std::min<std::uint64_t>(limit.rlim_cur, used);
  };
  const std::uint64_t room = std::min(room_under(RLIMIT_AS, 0), room_under(RLIMIT_DATA, 5));
  const std::uint64_t others = std::min<std::uint64_t>(cpus - 1, room / 3 / kThreadReserve);
  return {static_cast<int>(1 + others), room - others * kThreadReserve};
}

int threads_or_granted(int threads) {
  return threads > 0 ? threads : own_grant(granted().cpus).cpus;
}

}  // namespace calsweep::runtime
