#include "input/formats/text/text_stream.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <cerrno>

#include "calsweep/error.hpp"
#include "input/source/column.hpp"

namespace calsweep::input {

/// A file may hold several members, or frames. zlib's gzread is not used, as it takes a damaged one
/// for the end of the file.
class TextStream::Decompressor {
 public:
  explicit Decompressor(bool is_zstd) : zstd_(is_zstd ? ZSTD_createDCtx() : nullptr) {
    constexpr int kGzipOnly = 16;
    if (is_zstd ? zstd_ == nullptr : inflateInit2(&gzip_, kGzipOnly + MAX_WBITS) != Z_OK)
      throw std::bad_alloc();
  }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() { zstd_ != nullptr ? ZSTD_freeDCtx(zstd_) : inflateEnd(&gzip_); }

  /// Moves `unread` and `out` on. Returns false if the data are damaged.
  bool step(std::span<char>& out) { return zstd_ != nullptr ? step_zstd(out) : step_gzip(out); }
  [[nodiscard]] std::string_view format() const { return zstd_ != nullptr ? "zstd" : "gzip"; }

  std::array<char, 1 << 16> stored{};
  std::span<char> unread;
  bool member_ended = false;

 private:
  bool step_zstd(std::span<char>& out) {
    ZSTD_inBuffer from = {unread.data(), unread.size(), 0};
    ZSTD_outBuffer to = {out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(zstd_, &to, &from);
    unread = unread.subspan(from.pos);
    out = out.subspan(to.pos);
    member_ended = status == 0;
    return ZSTD_isError(status) == 0;
  }

  bool step_gzip(std::span<char>& out) {
    if (member_ended) inflateReset(&gzip_);
    gzip_.next_in = reinterpret_cast<Bytef*>(unread.data());
    gzip_.avail_in = unread.size();
    gzip_.next_out = reinterpret_cast<Bytef*>(out.data());
    gzip_.avail_out = out.size();
    const int status = inflate(&gzip_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    unread = unread.last(gzip_.avail_in);
    out = out.last(gzip_.avail_out);
    member_ended = status == Z_STREAM_END;
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
  }

  ZSTD_DCtx* zstd_;
  z_stream gzip_{};
};

TextStream::TextStream(const std::filesystem::path& path, const std::string& encoding)
    : name_(path.string()), file_(path), converter_(nullptr, iconv_close) {
  std::string signature(4, '\0');
  read_stored(signature);
  offset_ = 0;
  const bool is_zstd = signature == "\x28\xB5\x2F\xFD";
  if (is_zstd || signature.starts_with("\x1F\x8B"))
    decompressor_ = std::make_unique<Decompressor>(is_zstd);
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
  Decompressor& packed = *decompressor_;
  std::span<char> room = out;
  while (!room.empty()) {
    if (packed.unread.empty()) packed.unread = {packed.stored.data(), read_stored(packed.stored)};
    const bool is_at_end = packed.unread.empty();
    if (packed.member_ended && is_at_end) break;
    const std::size_t room_before = room.size();
    const bool is_sound = packed.step(room);
    if (is_sound && (!is_at_end || packed.member_ended || room.size() < room_before)) continue;
    throw InputError(
        fmt::format("{} is {}. Copy or compress it again.", name_,
                    is_sound ? "truncated" : fmt::format("a damaged {} file", packed.format())));
  }
  return out.size() - room.size();
}

bool TextStream::append_unconverted(std::string& text, std::size_t bytes) {
  const std::size_t held = text.size();
  text.resize(held + bytes);
  const std::span<char> out = std::span(text).subspan(held);
  text.resize(held + (decompressor_ ? read_inflated(out) : read_stored(out)));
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
  const std::uint64_t used = offset_ - (decompressor_ ? decompressor_->unread.size() : 0);
  return static_cast<double>(used) / std::max<double>(1, file_.size());
}

}  // namespace calsweep::input
