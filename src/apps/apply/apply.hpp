// Copies forecasts, and adds what the maps that passed their held-out test make of them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "apps/apply/stored_maps.hpp"

namespace calsweep::apps {

struct ApplyJob {
  std::vector<std::filesystem::path> files;
  std::filesystem::path out;
  std::string method = "logistic";
  bool force = false;
};

struct ApplyReport {
  struct Group {
    std::uint64_t forecasts = 0;
    const GroupMaps* maps = nullptr;  ///< Null if the results do not have the group.
    bool is_mapped = false;
  };

  std::uint64_t rows = 0;
  std::map<std::string, Group> groups;
  std::vector<std::string> warnings;
};

/// The file appears whole or not at all. Throws InputError.
ApplyReport apply_maps(const StoredMaps& stored, const ApplyJob& job);

}  // namespace calsweep::apps
