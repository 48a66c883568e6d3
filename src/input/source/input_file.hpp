// A regular file, open for reading at any offset from any thread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace calsweep::input {

/// Bytes that are kept from one use to the next, and never cleared.
class ByteBuffer {
 public:
  /// The contents are lost if it has to grow.
  std::span<char> take(std::size_t bytes) {
    if (bytes > capacity_ || !data_) {
      data_.reset();
      data_ = std::make_unique_for_overwrite<char[]>(bytes);
      capacity_ = bytes;
    }
    return {data_.get(), bytes};
  }

 private:
  std::unique_ptr<char[]> data_;
  std::size_t capacity_ = 0;
};

class InputFile {
 public:
  /// Throws InputError unless it is a regular file that can be read.
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  std::uint64_t size_ = 0;
};

/// Fills `out`, or throws an error that names the file.
void read_exactly(int descriptor, std::string_view name, std::uint64_t offset, std::span<char> out);

}  // namespace calsweep::input
