// DataFrames and Series as pandas' to_hdf writes them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/formats/hdf5/stored_column.hpp"

namespace calsweep::input {

bool is_pandas_group(hid_t group);

/// The frame's columns by their names in pandas, or nothing if the group holds no frame.
std::optional<std::vector<StoredColumn>> pandas_columns(hid_t file, hid_t group,
                                                        const std::string& path);

}  // namespace calsweep::input
