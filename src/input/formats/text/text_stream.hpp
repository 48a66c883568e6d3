// A text file, plain or compressed with gzip or zstd, as UTF-8.
#pragma once

#include <iconv.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

#include "input/source/input_file.hpp"

namespace calsweep::input {

class TextStream {
 public:
  /// `encoding` is a name that iconv knows, or empty for UTF-8.
  TextStream(const std::filesystem::path& path, const std::string& encoding);
  ~TextStream();

  /// Appends about `bytes`, or returns false at the end.
  bool append_to(std::string& text, std::size_t bytes);

  /// How much of the file has been read.
  [[nodiscard]] double share_read() const;
  [[nodiscard]] std::uint64_t file_bytes() const { return file_.size(); }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  class Decompressor;

  /// Each fills `out` unless the file ends, and returns how much it filled.
  std::size_t read_stored(std::span<char> out);
  std::size_t read_inflated(std::span<char> out);
  bool append_unconverted(std::string& text, std::size_t bytes);

  std::string name_;
  InputFile file_;
  std::uint64_t offset_ = 0;
  std::unique_ptr<Decompressor> decompressor_;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter_;
  std::string unconverted_;
  std::uint64_t converted_bytes_ = 0;
};

}  // namespace calsweep::input
