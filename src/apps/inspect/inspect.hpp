// What some files hold, and how to analyse them.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "apps/inspect/suggestion.hpp"

namespace calsweep::apps {

struct Inspection {
  std::vector<TableSummary> tables;
  std::vector<std::filesystem::path> archive;  ///< The files that are not tables of questions.
  Plan given;                                  ///< With the join of those tables.
  Suggestion suggestion;
  std::string refusal;  ///< What analyze says to the suggested plan, if it refuses it.
};

/// Throws InputError only if a file cannot be opened as the given plan says.
Inspection inspect_files(std::span<const std::filesystem::path> files, const Plan& given,
                         int threads);

}  // namespace calsweep::apps
