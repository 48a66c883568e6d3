#include "input/source/folders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "calsweep/error.hpp"
#include "core/printable.hpp"

namespace calsweep::input {
namespace {

namespace fs = std::filesystem;

bool is_partition(const fs::path& folder) {
  const std::size_t equals = folder.filename().string().find('=');
  return equals != std::string::npos && equals > 0;
}

bool has_iceberg_metadata(const fs::path& folder) {
  std::error_code absent;
  return std::ranges::any_of(fs::directory_iterator(folder / "metadata", absent),
                             [](const fs::directory_entry& file) {
                               return file.path().string().ends_with(".metadata.json");
                             });
}

/// Such a table keeps the files that later versions have replaced.
void refuse_versioned_table(fs::path folder) {
  while (is_partition(folder)) folder = folder.parent_path();
  std::error_code absent;
  const bool is_delta = is_directory(folder / "_delta_log", absent);
  if (folder.filename() == "data" && !is_delta) folder = folder.parent_path();
  if (!is_delta && !has_iceberg_metadata(folder)) return;
  throw InputError(fmt::format(
      "{} is {} table, whose folder may also hold rows that were replaced or deleted. Read it with "
      "a library for such tables, and write its rows to Parquet.",
      printable(folder.string()), is_delta ? "a Delta" : "an Iceberg"));
}

void add_files(const fs::path& folder, std::vector<fs::path>& files) {
  refuse_versioned_table(fs::absolute(folder / "").lexically_normal().parent_path());
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
  std::ranges::sort(entries);
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().string().find_first_of("_.") == 0 && !is_partition(entry)) continue;
    if (entry.is_directory()) {
      add_files(entry, files);
    } else if (entry.file_size() > 0) {
      files.push_back(entry);
    }
  }
}

/// Writers spell a character that no name may hold as %XX.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char code = 0;
    const char* const digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(code) : text[at];
    at += is_escape ? 2 : 0;
  }
  return plain;
}

}  // namespace

std::vector<fs::path> files_in(std::span<const fs::path> paths) try {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    const std::size_t before = files.size();
    if (std::error_code absent; is_directory(path, absent)) {
      add_files(path, files);
    } else {
      if (path.extension() == ".parquet")
        refuse_versioned_table(fs::absolute(path).lexically_normal().parent_path());
      files.push_back(path);
    }
    if (files.size() > before) continue;
    throw InputError(fmt::format(
        "The folder {} has no files, but for empty ones and those that start with _ or a dot.",
        printable(path.string())));
  }
  return files;
} catch (const fs::filesystem_error& error) {
  throw InputError(fmt::format("{} cannot be read: {}.", printable(error.path1().string()),
                               error.code().message()));
}

std::vector<Partition> partitions_of(const fs::path& file) {
  std::vector<Partition> partitions;
  for (const fs::path& folder : file.lexically_normal().parent_path()) {
    if (!is_partition(folder)) continue;
    const std::string name = folder.string();
    const std::string label = unescaped(name.substr(name.find('=') + 1));
    partitions.push_back({unescaped(name.substr(0, name.find('='))),
                          label == "__HIVE_DEFAULT_PARTITION__" ? "" : label});
  }
  return partitions;
}

}  // namespace calsweep::input
