// The attributes by which netCDF and the CF conventions say what a variable's values mean.
#pragma once

#include "input/formats/hdf5/stored_column.hpp"

namespace calsweep::input {

/// Whether the dataset only stands for a dimension, and holds no values.
bool is_netcdf_dimension(hid_t dataset);

/// Applies signedness, gaps, packing, units and calendars, or sets the obstacle.
void apply_netcdf_attributes(hid_t dataset, StoredColumn& column);

}  // namespace calsweep::input
