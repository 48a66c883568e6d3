// Arrays over shared dimensions, as a table with a row for each cell of the forecasts' array.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "input/formats/hdf5/tables.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {

/// Named by their dimension scales or labels, where they have any.
std::vector<Dimension> dimensions_of(hid_t dataset, const std::string& name);

struct GridColumn {
  enum class Kind : std::uint8_t {
    array,
    index,    ///< Along a dimension that has no array of its name.
    question  ///< One for each cell of the outcomes.
  };

  Kind kind = Kind::array;
  StoredColumn stored;  ///< An array's cells are its rows.
  /// How far its cell moves with a step along each of the grid's dimensions, and along the list.
  std::vector<std::uint64_t> strides;
  std::uint64_t list_stride = 0;
};

struct Grid {
  std::vector<Dimension> dimensions;  ///< Without that of the classes or an ensemble's members.
  std::vector<GridColumn> columns;
  std::uint64_t cells = 1;
};

/// Nothing if the forecasts are a plain column or matrix. Throws InputError.
std::optional<Grid> grid_of(const Hdf5Table& table, const std::string& file_name,
                            const InputSettings& settings);

std::unique_ptr<Source> open_grid_source(std::shared_ptr<runtime::Hdf5Handle> file,
                                         const std::string& file_name, Grid grid,
                                         const InputSettings& settings);

}  // namespace calsweep::input
