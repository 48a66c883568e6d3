// The columns of several files as one CSV table, cell for cell.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "apps/apply/new_forecasts.hpp"

namespace calsweep::apps {

class CopiedTable {
 public:
  /// The place of a column that a file lacks.
  static constexpr std::size_t kAbsent = SIZE_MAX;

  struct File {
    [[nodiscard]] const input::ColumnInfo& column(std::size_t place) const {
      return source->columns[requests[place].column];
    }

    std::unique_ptr<input::Source> source;
    std::vector<input::ColumnRequest> requests;
    std::vector<std::size_t> places;  ///< In a batch, of each of the table's columns.
  };

  /// Opens the files and requests every column that can be read.
  explicit CopiedTable(NewForecasts& forecasts);

  /// Each field is followed by a comma.
  [[nodiscard]] std::string header() const;

  std::vector<File> files;
  std::vector<std::string> names;
  std::vector<std::string> warnings;

 private:
  void add_columns(File& file);
};

}  // namespace calsweep::apps
