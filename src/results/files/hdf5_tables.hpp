// results.h5: a group for each table, and a 1-D dataset for each column.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/table_piece.hpp"
#include "results/files/hdf5_writer.hpp"

namespace calsweep::results {

class Hdf5Tables {
 public:
  explicit Hdf5Tables(const std::filesystem::path& path);

  /// Throws std::logic_error if a text is wider than the table's first piece allowed for.
  void append(const TablePiece& piece);
  /// Records which files belong to the result, and closes the file.
  void finish(const std::set<std::string>& result_files);

 private:
  /// Rows are written in blocks of one size, so that the file does not depend on the pieces.
  struct Stream {
    Table heading;
    std::vector<std::string> block;  ///< Each column's values, as they are stored.
    std::size_t block_rows = 0;
    std::size_t held = 0;
    std::uint64_t written = 0;
    runtime::Hdf5Handle group;
    std::vector<runtime::Hdf5Handle> datasets;
  };

  void write_block(Stream& stream);

  Hdf5Writer file_;
  std::map<std::string, Stream> streams_;
};

/// The names that `finish` recorded in a results.h5, or none if the file is something else.
std::set<std::string> recorded_result_files(const std::filesystem::path& path);

}  // namespace calsweep::results
