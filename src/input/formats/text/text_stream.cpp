#include "input/formats/text/text_stream.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <cerrno>

#include "calsweep/error.hpp"
#include "input/source/column.hpp"

namespace calsweep::input {

/// zlib's gzread is not used, as it takes a damaged member for the end of the file.
struct TextStream::Gzip {
  Gzip() {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&stream, kGzipOnly + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { inflateEnd(&stream); }

  z_stream stream{};
  std::array<char, 1 << 16> stored{};
  bool member_ended = false;
};

TextStream::TextStream(const std::filesystem::path& path, const std::string& encoding)
    : name_(path.string()), file_(path), converter_(nullptr, iconv_close) {
  std::string signature(2, '\0');
  read_stored(signature);
  offset_ = 0;
  if (signature == "\x1F\x8B") gzip_ = std::make_unique<Gzip>();
  if (encoding.empty() || same_word(encoding, "utf-8")) return;
  const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(fmt::format(
        "--encoding is {}, which is unknown. `iconv --list` has the names.", in_quotes(encoding)));
  }
  converter_.reset(converter);
}

TextStream::~TextStream() = default;

std::size_t TextStream::read_stored(std::span<char> out) {
  out = out.first(std::min<std::uint64_t>(out.size(), file_.size() - offset_));
  read_exactly(file_.descriptor(), name_, offset_, out);
  offset_ += out.size();
  return out.size();
}

std::size_t TextStream::read_inflated(std::span<char> out) {
  z_stream& stream = gzip_->stream;
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = out.size();
  while (stream.avail_out > 0) {
    if (stream.avail_in == 0) {
      stream.next_in = reinterpret_cast<Bytef*>(gzip_->stored.data());
      stream.avail_in = read_stored(gzip_->stored);
    }
    if (gzip_->member_ended && stream.avail_in == 0) break;
    if (gzip_->member_ended) inflateReset(&stream);
    const int status = inflate(&stream, Z_NO_FLUSH);
    gzip_->member_ended = status == Z_STREAM_END;
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status == Z_OK || status == Z_STREAM_END) continue;
    throw InputError(fmt::format("{} is {}. Copy or compress it again.", name_,
                                 status == Z_BUF_ERROR ? "truncated" : "a damaged gzip file"));
  }
  return out.size() - stream.avail_out;
}

bool TextStream::append_unconverted(std::string& text, std::size_t bytes) {
  const std::size_t held = text.size();
  text.resize(held + bytes);
  const std::span<char> out = std::span(text).subspan(held);
  text.resize(held + (gzip_ ? read_inflated(out) : read_stored(out)));
  return text.size() > held;
}

bool TextStream::append_to(std::string& text, std::size_t bytes) {
  if (!converter_) return append_unconverted(text, bytes);
  const bool more = append_unconverted(unconverted_, bytes);
  char* in = unconverted_.data();
  std::size_t in_left = unconverted_.size();
  std::size_t out_left = 4 * in_left;
  text.resize(text.size() + out_left);
  char* out = text.data() + text.size() - out_left;
  const bool failed = iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX;
  converted_bytes_ += unconverted_.size() - in_left;
  if (failed && (errno == EILSEQ || !more)) {
    throw InputError(fmt::format("{}: byte {} is not in the --encoding given. Name the right one.",
                                 name_, converted_bytes_ + 1));
  }
  text.resize(text.size() - out_left);
  unconverted_.erase(0, unconverted_.size() - in_left);
  return more;
}

double TextStream::share_read() const {
  const std::uint64_t used = offset_ - (gzip_ ? gzip_->stream.avail_in : 0);
  return static_cast<double>(used) / std::max<double>(1, file_.size());
}

}  // namespace calsweep::input
