// results.h5: a group for each table, and a 1-D dataset for each column.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "calsweep/table.hpp"
#include "output/hdf5_writer.hpp"

namespace calsweep {

/// A table is held back until it fills a chunk, so a small one becomes contiguous datasets.
class Hdf5Tables {
 public:
  explicit Hdf5Tables(const std::filesystem::path& path);

  /// The rows have the columns of the table's first piece.
  void append(const Table& rows);
  /// Records which files belong to the result, and closes the file.
  void finish(const std::set<std::string>& result_files);

 private:
  struct Stream {
    Table held;  ///< Rows that are not yet in the file.
    std::uint64_t written = 0;
    Hdf5Handle group;
    std::vector<Hdf5Handle> datasets;
  };

  void add_datasets(Stream& stream, const DatasetLayout& layout);
  void write_held(Stream& stream);

  Hdf5Writer file_;
  std::map<std::string, Stream> streams_;
};

/// The names that `finish` recorded in a results.h5, or none if the file is something else.
std::set<std::string> recorded_result_files(const std::filesystem::path& path);

}  // namespace calsweep
