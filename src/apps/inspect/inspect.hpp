// What a file holds, and how to analyse it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"

namespace calsweep::apps {

struct ColumnSummary {
  std::string name;  ///< As an option would name it: "proba[1]".
  std::string type;
  std::uint64_t rows = 0;
  std::uint64_t missing = 0;
  std::uint64_t distinct = 0;
  bool distinct_is_exact = true;
  std::string least;
  std::string greatest;
  /// The range of the values that are numbers or truth values, if most are.
  std::optional<std::pair<double, double>> range;
  bool is_time = false;
  std::string obstacle;  ///< Why it was not read.
};

struct TableSummary {
  std::string path;  ///< Empty for a text file.
  std::vector<ColumnSummary> columns;
};

struct Inspection {
  std::vector<TableSummary> tables;
  InputPlan plan;  ///< The given plan, with the columns and options that look right.
  std::vector<std::string> notes;
  std::string refusal;  ///< What analyze says to that plan, if it refuses it.
};

/// Throws InputError only if the file cannot be opened.
Inspection inspect_file(const std::filesystem::path& file, const InputPlan& plan, int threads);

}  // namespace calsweep::apps
