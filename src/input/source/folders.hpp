// Folders of files, as Spark, DuckDB and pyarrow write them.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace calsweep::input {

/// Each folder is replaced by its files, at any depth and in order of name, but for those that are
/// empty or hidden by a leading "_" or ".". Throws InputError for a folder with none, and for any
/// part of a Delta or Iceberg table.
std::vector<std::filesystem::path> files_in(std::span<const std::filesystem::path> paths);

/// What a folder named KEY=VALUE says of the files in it.
struct Partition {
  std::string column, label;
};
std::vector<Partition> partitions_of(const std::filesystem::path& file);

}  // namespace calsweep::input
