// Opens a table in whichever format it has.
#pragma once

#include <filesystem>
#include <memory>

#include "calsweep/forecasts.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {

/// Throws InputError for an empty file, and for a format that is known but not read.
bool is_hdf5(const std::filesystem::path& file);

/// The file's table: `--table`, or the one that has the probability column.
std::unique_ptr<Source> open_source(const std::filesystem::path& file,
                                    const InputSettings& settings);
std::unique_ptr<Source> open_source(const Forecasts& arrays, const InputSettings& settings);

}  // namespace calsweep::input
