// A CSV file's delimiter, and its header below any title.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "input/formats/text/text_source.hpp"

namespace calsweep::input {

struct CsvHeader {
  char delimiter = ',';
  std::vector<std::string> names;
  std::uint64_t line = 1;
  std::size_t end = 0;  ///< Where the rows start in the head.
  /// The fields of a row: those of the header, unless only one of the two ends in a delimiter.
  std::size_t row_fields = 0;
  bool below_title = false;
};

/// Throws InputError if there is no header, or if rows lie above it.
CsvHeader find_csv_header(const TextHead& head, const InputSettings& settings);

}  // namespace calsweep::input
