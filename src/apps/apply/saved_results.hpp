// A result folder of any release, read back.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "calsweep/plan.hpp"
#include "calsweep/table.hpp"

namespace calsweep::apps {

struct SavedResults {
  Plan plan;  ///< A setting that run.json lacks has its default.
  std::string run_json;
  std::map<std::string, Table> tables;
};

/// With the tables whose names are `wanted`. Throws InputError.
SavedResults read_saved_results(const std::filesystem::path& folder,
                                const std::function<bool(std::string_view table)>& wanted);

}  // namespace calsweep::apps
