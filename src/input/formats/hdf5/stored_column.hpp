// Where a column's values lie in a dataset's rows, and how they are encoded.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "input/source/column.hpp"
#include "runtime/hdf5_handle.hpp"

namespace calsweep::input {

enum class Encoding {
  signed_integer,
  unsigned_integer,
  ieee_float,
  other_number,  ///< Converted by libhdf5: long double, bfloat16, 24-bit integers.
  fixed_text,
  variable_text,
  utf16_text,
};

/// A dataset of one or two dimensions, as rows of `width` elements.
struct DatasetShape {
  std::string path;
  std::uint64_t rows = 0;
  std::size_t width = 1;
  bool transposed = false;  ///< The second dimension counts the rows.
};

struct StoredColumn {
  ColumnInfo info;
  DatasetShape dataset;
  std::size_t offset = 0;  ///< In a row.
  std::size_t bytes = 0;   ///< Of a value; a matrix has its next column this much further on.
  Encoding encoding = Encoding::ieee_float;
  bool swapped = false;
  bool space_padded = false;
  std::shared_ptr<runtime::Hdf5Handle> type;  ///< For `other_number`.

  std::vector<double> gap_marks;  ///< Stored values that stand for none.
  std::string gap_text;
  double scale = 1;  ///< netCDF's packing.
  double shift = 0;
  /// The labels of an enumeration's or a categorical's codes, in order of code.
  std::vector<std::pair<std::int64_t, std::string>> labels;
  std::string categories;  ///< The pandas table from which `labels` is yet to be read.
};

/// Fills in the encoding and what follows from it, or sets the obstacle.
void describe_type(hid_t type, StoredColumn& column);

/// The values of one column, or one `element` of a matrix, in `rows` rows of `row_bytes` each.
/// With `keep_outcomes`, 0 and 1 are never gaps.
Values decode_values(const StoredColumn& column, std::size_t element, bool keep_outcomes,
                     std::span<const char> rows, std::size_t row_bytes, ValueBuffer& buffer);

void append_utf8(std::string& text, char32_t code);

}  // namespace calsweep::input
