// A file of text, whose every failure is an error that names it.
#pragma once

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "results/files/write_error.hpp"
#include "runtime/durable.hpp"

namespace calsweep::results {

class TextFile {
 public:
  explicit TextFile(const std::filesystem::path& path)
      : path_(path), stream_(path, std::ios::binary) {
    check();
  }
  void write(std::string_view text) {
    stream_.write(text.data(), static_cast<std::streamsize>(text.size()));
    check();
    if ((unsynced_bytes_ += text.size()) < kBytesInSync) return;
    unsynced_bytes_ = 0;
    runtime::start_syncing(path_);
  }
  void close() {
    stream_.close();
    check();
  }

 private:
  static constexpr std::size_t kBytesInSync = 16 << 20;

  void check() const {
    if (!stream_) throw_write_error(path_, std::strerror(errno));
  }

  std::filesystem::path path_;
  std::ofstream stream_;
  std::size_t unsynced_bytes_ = 0;
};

}  // namespace calsweep::results
