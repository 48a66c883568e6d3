#include "runtime/durable.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

namespace calsweep::runtime {
namespace {

namespace fs = std::filesystem;

std::error_code with_descriptor(const fs::path& path, int (*call)(int descriptor)) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 || call(descriptor) != 0 ? errno : 0;
  ::close(descriptor);
  // Some file systems cannot sync a folder, and a folder above may be closed to reading.
  return {error == EINVAL || error == EACCES || error == EROFS ? 0 : error,
          std::generic_category()};
}

}  // namespace

void start_syncing(const fs::path& path) {
  with_descriptor(path,
                  [](int file) { return ::sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE); });
}

std::error_code sync_contents(const fs::path& path) {
  std::vector<fs::path> paths;
  if (fs::is_directory(path)) paths.assign(fs::recursive_directory_iterator(path), {});
  paths.push_back(path);
  // All are started before any is awaited, so that the disk takes them together.
  for (const fs::path& each : paths) start_syncing(each);
  for (const fs::path& each : paths) {
    if (const std::error_code error = with_descriptor(each, ::fsync)) return error;
  }
  return {};
}

std::error_code sync_name(const fs::path& path) {
  for (fs::path folder = fs::absolute(path); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (const std::error_code error = with_descriptor(folder, ::fsync)) return error;
  }
  return {};
}

std::error_code rename_durably(const fs::path& from, const fs::path& to) {
  std::error_code error = sync_contents(from);
  if (!error) fs::rename(from, to, error);
  return error ? error : sync_name(to);
}

}  // namespace calsweep::runtime
