// Plans as TOML, whose keys are the settings' names.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "plan/settings.hpp"

namespace calsweep::plan {

inline constexpr std::size_t kMaxPlanBytes = std::size_t{1} << 20;

/// The whole text of a plan or a lock. Throws InputError.
std::string read_plan_text(const std::filesystem::path& file);

/// What the file leaves out keeps its default. Throws InputError, naming the line.
Instructions read_plan_file(const std::filesystem::path& file);

}  // namespace calsweep::plan
