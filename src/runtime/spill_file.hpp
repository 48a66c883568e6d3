// Disk space for what does not fit in memory. The file has no name, so no exit leaves it behind.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <span>
#include <vector>

namespace calsweep::runtime {

/// Safe to use from many threads. It is made when it is first written.
class SpillFile {
 public:
  explicit SpillFile(std::filesystem::path folder);
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  /// Writes the pieces one after another, and returns where they start.
  std::uint64_t append(std::span<const std::span<const std::byte>> pieces);
  /// Sets so many bytes aside, to be written in any order, and returns where they start.
  std::uint64_t reserve(std::uint64_t bytes) { return end_.fetch_add(bytes); }
  void write(std::uint64_t offset, std::span<const std::span<const std::byte>> pieces);
  void read(std::uint64_t offset, std::span<std::byte> into) const;

  [[nodiscard]] std::uint64_t bytes() const { return end_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path folder_;
  std::once_flag opened_;
  int descriptor_ = -1;
  int open_error_ = 0;
  std::atomic<std::uint64_t> end_ = 0;
};

}  // namespace calsweep::runtime
