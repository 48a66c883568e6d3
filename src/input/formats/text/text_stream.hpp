// A text file, plain or gzipped, as UTF-8.
#pragma once

#include <iconv.h>
#include <zlib.h>

#include <filesystem>
#include <memory>
#include <string>
#include <type_traits>

#include "input/source/input_file.hpp"

namespace calsweep::input {

class TextStream {
 public:
  /// `encoding` is a name that iconv knows, or empty for UTF-8.
  TextStream(const std::filesystem::path& path, const std::string& encoding);

  /// Appends about `bytes`, or returns false at the end.
  bool append_to(std::string& text, std::size_t bytes);

  /// How much of the file has been read.
  [[nodiscard]] double share_read() const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  bool append_stored(std::string& text, std::size_t bytes);

  std::string name_;
  InputFile file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> stream_;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter_;
  std::string unconverted_;
};

}  // namespace calsweep::input
