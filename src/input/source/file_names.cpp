#include "input/source/file_names.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <sstream>

#include "core/printable.hpp"

namespace calsweep::input {
namespace {

std::vector<std::string> shortest_ends(const std::vector<std::string>& paths) {
  const auto ends_of = [](std::string_view path) {
    std::vector<std::string_view> ends;  // The shortest first.
    for (std::size_t at = path.size(); at-- > 0;) {
      if (path[at] == '/') ends.push_back(path.substr(at + 1));
    }
    return ends;
  };
  std::map<std::string_view, int> paths_with_end;
  for (const std::string_view path : std::set<std::string_view>(paths.begin(), paths.end())) {
    for (const std::string_view end : ends_of(path)) ++paths_with_end[end];
  }
  std::vector<std::string> names;
  for (const std::string& path : paths) {
    std::string& name = names.emplace_back();
    for (const std::string_view end : ends_of(path)) {
      name = end;
      if (paths_with_end[end] == 1) break;
    }
  }
  return names;
}

}  // namespace

FileNames::FileNames(std::span<const std::filesystem::path> paths) {
  for (const std::filesystem::path& path : paths) {
    const auto whole = path.empty() ? path : std::filesystem::absolute(path).lexically_normal();
    files.push_back(whole);
    folders.push_back(whole.parent_path());
  }
  files = shortest_ends(files);
  folders = shortest_ends(folders);
}

std::string imported_files_text(std::span<const ImportedFile> files) {
  std::string text;
  for (const auto& [end_row, path] : files)
    text += fmt::format("{} {}\n", end_row, printable(path.string()));
  return text;
}

std::vector<ImportedFile> parse_imported_files(std::string_view text) {
  std::vector<ImportedFile> files;
  std::istringstream lines{std::string(text)};
  std::uint64_t end_row = 0;
  for (std::string path; lines >> end_row && std::getline(lines.ignore(), path);)
    files.push_back({end_row, path});
  return files;
}

}  // namespace calsweep::input
