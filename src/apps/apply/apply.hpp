// Copies forecasts, and adds what the maps that passed their held-out test make of them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "apps/apply/forecast_mapper.hpp"
#include "input/formats/origin.hpp"

namespace calsweep::apps {

struct ApplyJob {
  std::vector<std::filesystem::path> files;
  std::filesystem::path out;
  std::string method = "logistic";
  bool force = false;
};

/// The file appears whole or not at all. Throws InputError.
ApplyReport apply_maps(const StoredMaps& stored, const ApplyJob& job);

/// The new column alone, with NaN where there is no forecast. `between_batches` may throw.
std::vector<double> recalibrated_values(const StoredMaps& stored, const input::Origins& origins,
                                        const std::string& method, ApplyReport& report,
                                        const std::function<void()>& between_batches);

}  // namespace calsweep::apps
