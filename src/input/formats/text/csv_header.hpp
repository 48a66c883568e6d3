// A CSV file's dialect, and its header below any title.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "input/formats/text/text_head.hpp"
#include "input/source/settings.hpp"

namespace calsweep::input {

struct CsvHeader {
  Dialect dialect;
  std::vector<std::string> names;
  std::uint64_t line = 1;
  std::size_t end = 0;  ///< Where the rows start in the head.
  /// The fields of a row: one for each name, unless only the rows end in a delimiter.
  std::size_t row_fields = 0;
  bool below_title = false;
  bool lacks_row_names = false;  ///< As R writes it. `names` has one added.
};

/// Throws InputError if there is no header, or if rows lie above it.
CsvHeader find_csv_header(const TextHead& head, const InputSettings& settings);

}  // namespace calsweep::input
