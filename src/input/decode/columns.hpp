// A run of stored values as labels, times or decimals, for rows and formulas alike.
#pragma once

#include <string>
#include <vector>

#include "input/decode/row_chunk.hpp"
#include "input/source/column.hpp"
#include "input/source/settings.hpp"

namespace calsweep::input {

/// In both, `missing_label` becomes the empty text.
void decode_hashes(const Values& values, const ColumnInfo& column, const std::string& missing_label,
                   std::vector<std::uint64_t>& hashes);
void decode_labels(const Values& values, const ColumnInfo& column, const std::string& missing_label,
                   LabelColumn& labels);

/// Rows, by what their values looked like. `TimeForm` explains the numbers.
struct TimeForms {
  std::vector<std::size_t> unreadable, early_numbers, packed_numbers;
  std::uint64_t plain_numbers = 0;
};

/// A value that is no time becomes `kNoTime`.
TimeForms decode_times(const Values& values, const ColumnInfo& column,
                       const InputSettings& settings, std::vector<Time>& times);

/// `missing_label`, and a value that is no number, become `kNoDecimal`. Returns the rows of the
/// second kind.
std::vector<std::size_t> decode_decimals(const Values& values, const ColumnInfo& column,
                                         const std::string& missing_label,
                                         std::vector<Number>& decimals);

}  // namespace calsweep::input
