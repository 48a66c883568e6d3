#include "runtime/grant.hpp"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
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
  for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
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
  return grant;
}

}  // namespace calsweep::runtime
