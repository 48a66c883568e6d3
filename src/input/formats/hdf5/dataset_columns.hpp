// The columns that one dataset holds, with the conventions of netCDF, MATLAB and R.
#pragma once

#include <string>
#include <vector>

#include "input/formats/hdf5/stored_column.hpp"

namespace calsweep::input {

struct DatasetColumns {
  std::vector<StoredColumn> columns;
  bool is_compound = false;  ///< Then it is a table of its own.
};

/// `name` is the dataset's in its group. With `rows_first`, (1, N) is one row and not a column.
DatasetColumns dataset_columns(hid_t dataset, const std::string& path, const std::string& name,
                               bool rows_first = false);

}  // namespace calsweep::input
