#include "input/formats/text/blocks.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <utility>

#include "calsweep/error.hpp"
#include "core/printable.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {

static_assert(kBlockPadding >= simdjson::SIMDJSON_PADDING);

BlockReader::BlockReader(const std::filesystem::path& path, const std::string& encoding,
                         const TextLayout& layout)
    : stream_(path, encoding), layout_(layout), line_(layout.first_line) {
  while (rest_.size() < layout.skipped_bytes && stream_.append_to(rest_, kBlockBytes)) continue;
  rest_.erase(0, layout.skipped_bytes);
}

bool BlockReader::next(TextBlock& block) {
  std::string& text = block.text;
  text = rest_;
  RecordScan scan;
  const auto line_at = [&](std::size_t at) { return line_ + count_line_ends({text.data(), at}); };
  const auto refuse_quote = [&](std::string_view fault) {
    refuse_line(stream_.name(), line_at(scan.unsound.open),
                fmt::format("{}. If no field of the file is quoted, pass --quote none.", fault));
  };
  while (true) {
    const bool more = stream_.append_to(text, kBlockBytes);
    if (!more && text.empty()) return false;
    if (!more) text += '\n';
    scan = scan_records(text, layout_.dialect, layout_.row_fields);
    if (scan.end > 0) break;
    if (scan.unsound.close != kNowhere) {
      refuse_quote(
          "a quoted field goes on after its closing quote. Quote the whole field, and double each "
          "quote inside it");
    }
    if (more && text.size() <= kMaxRowBytes) continue;
    if (scan.unsound.open == kNowhere) refuse_long_line(stream_.name(), line_);
    refuse_quote("a quote opens a field and is never closed. Close or remove it");
  }
  if (swallowing_line_ == 0 && scan.swallowing_quote < scan.end) {
    swallowing_line_ = line_at(scan.swallowing_quote);
  }
  rest_.assign(text, scan.end);
  text.resize(scan.end);
  text.reserve(text.size() + kBlockPadding);
  block.first_line = std::exchange(line_, line_ + count_line_ends(text));
  const double earlier = std::exchange(share_, stream_.share_read());
  block.share = share_ - earlier;
  return true;
}

void check_text(std::string_view text, std::string_view file, std::uint64_t first_line) {
  if (simdjson::validate_utf8(text.data(), text.size()) && text.find('\0') == kNowhere) return;
  std::size_t at = 0;
  while (at < text.size() && text[at] != '\0' && utf8_character_bytes(text.substr(at)) > 0) {
    at += utf8_character_bytes(text.substr(at));
  }
  refuse_line(file, first_line + count_line_ends(text.substr(0, at)),
              fmt::format("the byte {} is not UTF-8 text. Name the file's encoding, as in "
                          "--encoding windows-1252 or --encoding utf-16.",
                          printable(text.substr(at, 1))));
}

void refuse_line(std::string_view file, std::uint64_t line, std::string_view fault) {
  throw InputError(fmt::format("{}, line {}: {}", file, line, fault));
}

void refuse_long_line(std::string_view file, std::uint64_t line) {
  refuse_line(file, line,
              fmt::format("the line is longer than the limit of {} bytes.", kMaxRowBytes));
}

}  // namespace calsweep::input
