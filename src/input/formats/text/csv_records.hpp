// The fields of each record in a block of CSV text.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "input/formats/text/blocks.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {

class CsvRecords {
 public:
  /// The block's quotes must be sound. Doubled ones are made single where they lie.
  CsvRecords(TextBlock& block, const Dialect& dialect);

  /// Moves to the next record, which may be blank. False at the end.
  bool next();

  /// Without their quotes or the blanks around them. Any beyond `kMostFields` are left out.
  std::vector<std::string_view> fields;
  std::uint64_t line = 0;  ///< Where the record starts.
  std::size_t end = 0;     ///< Just past its line end.

  static constexpr std::size_t kMostFields = kMaxColumns + 2;

 private:
  std::string_view take_quoted();

  std::string& text_;
  Dialect dialect_;
  QuotedField quoted_;  ///< The next.
  std::uint64_t next_line_;
};

}  // namespace calsweep::input
