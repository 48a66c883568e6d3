// Copies forecasts, and adds what the maps that passed their held-out test make of them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "apps/apply/forecast_mapper.hpp"

namespace calsweep::apps {

struct ApplyJob {
  std::vector<std::filesystem::path> files;
  std::filesystem::path out;
  int threads = 1;
  bool force = false;
};

/// The file appears whole or not at all. Throws InputError.
ApplyReport apply_maps(const StoredMaps& stored, const ApplyJob& job);

}  // namespace calsweep::apps
