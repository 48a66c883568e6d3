// pandas stores an index of evenly spaced integers as a rule in the table's metadata.
#pragma once

#include <optional>

#include "input/formats/arrow/arrow_column.hpp"

namespace calsweep::input {

/// Nothing unless there is such an index, and it has a name. Any other index is a field.
std::optional<ArrowColumn> pandas_range_index(const ArrowSchema& table, std::uint64_t rows);

}  // namespace calsweep::input
