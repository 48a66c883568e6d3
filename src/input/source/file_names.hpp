// The labels of the columns source_file and source_folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace calsweep::input {

struct FileNames {
  /// Each is the last part of the path, after as many folders as tell it from the others.
  explicit FileNames(std::span<const std::filesystem::path> paths);

  std::vector<std::string> files, folders;
};

/// A file whose rows `import` put in an archive.
struct ImportedFile {
  std::uint64_t end_row = 0;   ///< Its rows follow those of the file before it.
  std::filesystem::path path;  ///< From the archive's folder.
};

/// The attribute of an archive that lists them, each as a line of its row, a space and its path.
inline constexpr const char* kImportedFilesAttribute = "calsweep_source_rows";
std::string imported_files_text(std::span<const ImportedFile> files);
std::vector<ImportedFile> parse_imported_files(std::string_view text);

}  // namespace calsweep::input
