// A hidden folder in which output is written before it is renamed into place.
#pragma once

#include <atomic>
#include <filesystem>

namespace calsweep::results {

/// It and the files in it are removed by the destructor, and by any catchable signal that would
/// end the process. Signals that the program handles or ignores itself are left alone.
class StagingFolder {
 public:
  /// Makes it on the file system of `destination`, an absolute path whose parent need not exist.
  explicit StagingFolder(const std::filesystem::path& destination);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Removes what killed runs with the same destination left behind.
  void remove_abandoned() const;

 private:
  std::filesystem::path path_;
  int lock_ = -1;  ///< Held while the folder is in use.
  std::atomic<const char*>* slot_ = nullptr;
};

/// The absolute path that `path` names, through any links and without a trailing slash.
std::filesystem::path resolve_destination(const std::filesystem::path& path);

}  // namespace calsweep::results
