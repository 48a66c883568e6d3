// What to tell the user of values on another scale than the one that was named.
#pragma once

#include <span>
#include <string>

#include "input/decode/advice.hpp"

namespace calsweep::input {

/// A column of probabilities or of baselines, with the clues of each file.
struct ScaledColumn {
  const ColumnUse& use;
  Scale scale;
  std::span<const ScaleClues> clues;
  std::span<const AuditedFile> files;
};

ScaledColumn scaled_column(const Symptoms& symptoms);

/// The refusal of a column that plainly holds fractions, in whole or in part. Else empty.
std::string fractions_refusal(const ScaledColumn& column);

/// For a column that was read as fractions, and has many values from 1 to 100. It starts with a
/// space.
std::string percent_remedy(const ScaledColumn& column, std::uint64_t rows);

/// The option that puts the column on the scale of this name.
std::string scale_option(const ColumnUse& use, std::string_view name);

}  // namespace calsweep::input
