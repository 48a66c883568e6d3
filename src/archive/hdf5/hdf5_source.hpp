#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "archive/source.hpp"

namespace calsweep {

/// `--table`, or the one table that has the probability column.
std::unique_ptr<Source> open_hdf5_source(const std::filesystem::path& path,
                                         const InputSettings& settings);

/// Every table, or those at and under `--table`.
std::vector<std::unique_ptr<Source>> open_hdf5_sources(const std::filesystem::path& path,
                                                       const InputSettings& settings);

}  // namespace calsweep
