// What the system grants this process, as a batch scheduler limits it.
#pragma once

#include <cstdint>
#include <filesystem>

namespace calsweep::runtime {

struct Grant {
  int cpus = 1;
  std::uint64_t memory = 0;
};

/// The least of the machine, the CPU affinity and every enclosing cgroup, version 1 or 2.
/// `root` is where /proc and /sys are.
Grant granted(const std::filesystem::path& root = "/");

/// What this one process may use of so many CPUs, under SLURM_CPUS_PER_TASK and OMP_NUM_THREADS,
/// and what `ulimit -v` and `ulimit -d` leave to it. Ranks do not divide this.
Grant own_grant(int cpus);

/// For 0, all that a process with no other ranks may use.
int threads_or_granted(int threads);

}  // namespace calsweep::runtime
