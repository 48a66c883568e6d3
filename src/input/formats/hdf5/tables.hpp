// The tables of an HDF5 file: groups of datasets, compound datasets and pandas' frames.
#pragma once

#include <string>
#include <vector>

#include "input/formats/hdf5/stored_column.hpp"

namespace calsweep::input {

struct Hdf5Table {
  std::string path;
  std::vector<StoredColumn> columns;  ///< An object that cannot be opened is one, with an obstacle.
};

/// Every table at or under `root`, following links, and each once. None if nothing can be
/// opened there.
std::vector<Hdf5Table> find_tables(hid_t file, const std::string& root);

}  // namespace calsweep::input
