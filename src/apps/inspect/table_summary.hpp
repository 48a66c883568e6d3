// What a table's columns hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input/source/source.hpp"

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
  std::string obstacle;             ///< Why it was not read.
  std::vector<std::string> sample;  ///< The first rows' labels, trimmed. A gap is empty.
  std::vector<double> numbers;      ///< The same as numbers or truth values; NaN for any other.
};

struct TableSummary {
  std::string file;
  std::string path;  ///< Inside an HDF5 file or a JSON document.
  std::vector<ColumnSummary> columns;
};

/// Reads every column. What cannot be read is noted in its summary.
TableSummary summarize_table(input::Source& source, int threads);

}  // namespace calsweep::apps
