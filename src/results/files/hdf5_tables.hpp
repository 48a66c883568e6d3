// results.h5: a group for each table, and a 1-D dataset for each column.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "calsweep/table.hpp"
#include "results/files/hdf5_writer.hpp"

namespace calsweep::results {

class Hdf5Tables {
 public:
  explicit Hdf5Tables(const std::filesystem::path& path);

  /// Takes a `TableBuffer`'s blocks, then its rest. A table that fills no block is stored
  /// contiguously, which is quicker to write.
  void write(const Table& block);
  /// Records which files belong to the result, and closes the file.
  void finish(const std::set<std::string>& result_files);

 private:
  struct Stream {
    std::uint64_t written = 0;
    runtime::Hdf5Handle group;
    std::vector<runtime::Hdf5Handle> datasets;
  };

  Hdf5Writer file_;
  std::map<std::string, Stream> streams_;
};

/// The names that `finish` recorded in a results.h5, or none if the file is something else.
std::set<std::string> recorded_result_files(const std::filesystem::path& path);

}  // namespace calsweep::results
