#include "input/formats/text/text_stream.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "calsweep/error.hpp"
#include "input/source/column.hpp"

namespace calsweep::input {

TextStream::TextStream(const std::filesystem::path& path, const std::string& encoding)
    : name_(path.string()),
      file_(path),
      stream_(gzdopen(::dup(file_.descriptor()), "rb"), gzclose),
      converter_(nullptr, iconv_close) {
  if (!stream_) throw MachineError(fmt::format("Cannot read {}: {}.", name_, std::strerror(errno)));
  gzbuffer(stream_.get(), 1 << 16);
  if (encoding.empty() || same_word(encoding, "utf-8")) return;
  const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(fmt::format(
        "--encoding is {}, which is unknown. `iconv --list` has the names.", in_quotes(encoding)));
  }
  converter_.reset(converter);
}

bool TextStream::append_stored(std::string& text, std::size_t bytes) {
  const std::size_t held = text.size();
  text.resize(held + bytes);
  const int got = gzread(stream_.get(), text.data() + held, bytes);
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  if (status == Z_ERRNO) {
    throw MachineError(fmt::format("Cannot read {}: {}.", name_, std::strerror(errno)));
  }
  if (status != Z_OK) {
    throw InputError(fmt::format("{} is {}. Copy or compress it again.", name_,
                                 status == Z_BUF_ERROR ? "truncated" : "a damaged gzip file"));
  }
  text.resize(held + got);
  return got > 0;
}

bool TextStream::append_to(std::string& text, std::size_t bytes) {
  if (!converter_) return append_stored(text, bytes);
  const bool more = append_stored(unconverted_, bytes);
  char* in = unconverted_.data();
  std::size_t in_left = unconverted_.size();
  std::size_t out_left = 4 * in_left;
  text.resize(text.size() + out_left);
  char* out = text.data() + text.size() - out_left;
  const bool failed = iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX;
  if (failed && (errno == EILSEQ || !more)) {
    throw InputError(fmt::format("{}: byte {} is not in the --encoding given. Name the right one.",
                                 name_, gztell(stream_.get()) - in_left + 1));
  }
  text.resize(text.size() - out_left);
  unconverted_.erase(0, unconverted_.size() - in_left);
  return more;
}

double TextStream::share_read() const {
  return static_cast<double>(gzoffset(stream_.get())) / std::max<double>(1, file_.size());
}

}  // namespace calsweep::input
