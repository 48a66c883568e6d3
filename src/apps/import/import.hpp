// Files of any format and shape to one compressed HDF5 archive. docs/input.md has the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "calsweep/plan.hpp"

namespace calsweep::apps {

struct ImportJob {
  std::vector<std::filesystem::path> files;
  std::filesystem::path out;
  InputPlan plan;
  std::string question;  ///< The column by which `InputPlan::questions` are joined.
  bool append = false;
  bool force = false;  ///< Replace an earlier import, or append a file that is already in it.
  bool union_columns = false;  ///< Take files whose columns differ, and leave gaps.
  int threads = 1;
  std::function<void(std::string_view phase, double done)> progress;
};

struct ImportedColumn {
  std::string name;
  std::string type;
};

struct ImportReport {
  std::uint64_t rows = 0;
  std::uint64_t earlier_rows = 0;  ///< Those that the archive had before an append.
  std::vector<ImportedColumn> columns;
  std::vector<std::string> warnings;
};

/// Reads the files twice: to choose each column's type, and to write. `out` is replaced in one step
/// at the end, so a failure leaves it as it was. Throws InputError or MachineError.
ImportReport import_archive(const ImportJob& job);

}  // namespace calsweep::apps
