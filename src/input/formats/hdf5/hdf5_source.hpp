#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "input/source/source.hpp"

namespace calsweep::input {

/// The format that `import` writes.
inline constexpr const char* kArchiveVersionAttribute = "calsweep_archive_version";
inline constexpr std::int64_t kArchiveVersion = 1;

/// `--table`, or the one table that has the probability column.
std::unique_ptr<Source> open_hdf5_source(const std::filesystem::path& path,
                                         const InputSettings& settings);

/// Every table, or those at and under `--table`.
std::vector<std::unique_ptr<Source>> open_hdf5_sources(const std::filesystem::path& path,
                                                       const InputSettings& settings);

}  // namespace calsweep::input
