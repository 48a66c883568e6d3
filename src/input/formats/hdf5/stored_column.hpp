// Where a column's values lie in a dataset's rows, and how they are encoded.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "input/source/column.hpp"
#include "runtime/hdf5_handle.hpp"

namespace calsweep::input {

/// The type of a column that stands for an object which cannot be opened.
inline constexpr const char* kUnreadableType = "unreadable";

enum class Encoding {
  signed_integer,
  unsigned_integer,
  ieee_float,
  other_number,  ///< Converted by libhdf5: long double, bfloat16, 24-bit integers.
  fixed_text,
  variable_text,
  utf16_text,
};

struct Dimension {
  std::string name;
  std::uint64_t length = 0;
};

/// A dataset as rows of `width` elements.
struct DatasetShape {
  std::string path;
  std::uint64_t rows = 0;
  std::size_t width = 1;
  bool transposed = false;                 ///< The second dimension counts the rows.
  std::vector<std::uint64_t> extent = {};  ///< If it is given, each cell is a row.
};

/// What a stored number stands for. Gaps are found first, among the values as they are stored.
struct NumberMeaning {
  std::vector<double> gap_marks;
  double least = -HUGE_VAL;  ///< A value outside these is a gap.
  double greatest = HUGE_VAL;
  double scale = 1;
  double shift = 0;
  bool in_float32 = false;            ///< Scaling and shifting are done in float32.
  std::optional<TimeScale> duration;  ///< Its unit, if it is to be read in seconds.

  [[nodiscard]] bool rescales() const { return scale != 1 || shift != 0 || duration; }
  [[nodiscard]] bool has_gaps() const {
    return !gap_marks.empty() || least != -HUGE_VAL || greatest != HUGE_VAL;
  }
  [[nodiscard]] double rescaled(double stored) const;
};

struct StoredColumn {
  ColumnInfo info;
  DatasetShape dataset;
  std::vector<Dimension> dimensions;  ///< Empty unless it is all of a dataset.
  std::size_t offset = 0;             ///< In a row.
  std::size_t bytes = 0;  ///< Of a value; a matrix has its next column this much further on.
  Encoding encoding = Encoding::ieee_float;
  bool swapped = false;
  bool space_padded = false;
  std::shared_ptr<runtime::Hdf5Handle> type;  ///< For `other_number`.

  NumberMeaning meaning;
  std::string gap_text;
  std::string units;  ///< As the file names them.
  /// netCDF's number for the dimension of the rows, if that is unlimited.
  std::optional<double> unlimited_dimension;

  bool coded = false;  ///< Its integers stand for `labels`, which are in order of code.
  std::vector<std::pair<std::int64_t, std::string>> labels;
  std::shared_ptr<const StoredColumn> categories;  ///< From which `labels` is yet to be read.

  [[nodiscard]] bool holds_integers() const {
    return encoding == Encoding::signed_integer || encoding == Encoding::unsigned_integer;
  }
};

/// Fills in the encoding and what follows from it, or sets the obstacle.
void describe_type(hid_t type, StoredColumn& column);

/// The values of one column, or one `element` of a matrix, in `rows` rows of `row_bytes` each.
/// With `keep_outcomes`, 0 and 1 are never gaps.
Values decode_values(const StoredColumn& column, std::size_t element, bool keep_outcomes,
                     std::span<const char> rows, std::size_t row_bytes, ValueBuffer& buffer);

/// The values, and then gaps up to `rows`. `buffer` must not be the one that holds the values.
Values padded_with_gaps(const Values& values, std::size_t rows, ValueBuffer& buffer);

void append_utf8(std::string& text, char32_t code);

}  // namespace calsweep::input
