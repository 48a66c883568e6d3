// Several files as one table of text cells, whose columns are matched by name.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apps/import/import.hpp"
#include "apps/import/survey.hpp"
#include "input/reshape/reshaper.hpp"

namespace calsweep::apps {

struct MergedColumn {
  std::string name;  ///< One that a dataset can have.
  Meaning meaning = Meaning::other;
};

/// A batch's cells in one column. They are empty if the file lacks it.
struct ColumnCells {
  Cells cells;
  CellReading reading;
};

using CellConsumer = std::function<void(std::size_t file, const input::ColumnBatch& batch,
                                        std::span<const ColumnCells> columns)>;

class MergedTable {
 public:
  /// Under `--append` the archive is the first file.
  MergedTable(const ImportJob& job, std::size_t earlier_files);

  /// Reads the files in turn, each on many threads.
  void read(std::string_view phase, const CellConsumer& consume) const;

  /// What reshaping noticed in the last read. Throws InputError if a join matched nothing.
  std::vector<std::string> reshaping_warnings();

  [[nodiscard]] std::size_t files() const { return files_.size(); }
  /// "a.csv, line 3".
  [[nodiscard]] std::string where(const input::Fault& fault) const;
  [[nodiscard]] const std::string& file_name(std::size_t file) const {
    return files_[file].source->name;
  }

  std::vector<MergedColumn> columns;
  std::vector<std::string> warnings;

 private:
  struct File {
    std::unique_ptr<input::Source> source;  ///< A text source holds nothing open.
    std::vector<input::ColumnRequest> requests;
    std::vector<std::size_t> merged;  ///< The merged column of each request.
    std::uint64_t expected_rows = 0;
  };

  void add_file(std::unique_ptr<input::Source> source);
  std::vector<std::string> dataset_names(const File& file);
  void mark_meanings(const File& file);

  const ImportJob& job_;
  input::Reshaper reshaper_;
  const input::InputSettings& settings_;
  std::vector<File> files_;
};

}  // namespace calsweep::apps
