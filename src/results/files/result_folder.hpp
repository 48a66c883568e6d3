// A result folder that appears whole or not at all.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "core/table_piece.hpp"

namespace calsweep::results {

/// Whether `analyze` wrote the file, as one of a result folder's.
bool is_part_of_result(const std::filesystem::path& file);

class ResultFolder {
 public:
  /// Refuses at once a destination that may not or cannot be written.
  ResultFolder(const std::filesystem::path& destination, bool replace, int threads);
  /// Removes what was written unless it was published.
  ~ResultFolder();

  /// Adds rows to NAME.csv and to the group NAME of results.h5. The tables of replicates go to
  /// results.h5 alone.
  void append(const TablePiece& piece);
  void write_file(std::string_view name, std::string_view contents);
  /// As diagrams/NUMBER-LABEL.svg, where the label keeps only what is safe in a file's name.
  void write_diagram(std::size_t number, std::string_view label, std::string_view svg);
  /// Call it last.
  void publish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace calsweep::results
