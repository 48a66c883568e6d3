// The columns of several files as one CSV table, cell for cell.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "apps/apply/new_forecasts.hpp"

namespace calsweep::apps {

class CopiedTable {
 public:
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
  static void append_row(const File& file, const input::ColumnBatch& batch, std::size_t row,
                         std::string& text);

  std::vector<File> files;
  std::vector<std::string> names;
  std::vector<std::string> warnings;

 private:
  void add_columns(File& file);
};

/// Quoted if need be. An apostrophe goes before text that a spreadsheet would take for a formula.
std::string copied_field(std::string cell);

}  // namespace calsweep::apps
