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

/// What `ulimit -v` and `ulimit -d` leave to this process, with up to so many threads.
Grant within_address_space(int cpus);

}  // namespace calsweep::runtime
