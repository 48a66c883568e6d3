#include "input/formats/text/blocks.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <utility>

#include "calsweep/error.hpp"
#include "core/printable.hpp"
#include "input/formats/text/records.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {

static_assert(kBlockPadding >= simdjson::SIMDJSON_PADDING);

BlockReader::BlockReader(const std::filesystem::path& path, const std::string& encoding,
                         const TextLayout& layout)
    : stream_(path, encoding), delimiter_(layout.delimiter), line_(layout.first_line) {
  while (rest_.size() < layout.skipped_bytes && stream_.append_to(rest_, kBlockBytes)) continue;
  rest_.erase(0, layout.skipped_bytes);
}

bool BlockReader::next(TextBlock& block) {
  std::string& text = block.text;
  text = rest_;
  RecordScan scan;
  const auto refuse_at = [&](std::size_t at, std::string_view fault) {
    refuse_line(stream_.name(), line_ + count_line_ends({text.data(), at}), fault);
  };
  while (scan.end == 0) {
    const bool more = stream_.append_to(text, kBlockBytes);
    if (!more && text.empty()) return false;
    if (!more) text += '\n';
    scan = scan_records(text, delimiter_, WhichRecord::last);
    if (scan.end > 0) break;
    if (scan.bad_quote != kNowhere) {
      refuse_at(scan.open_quote,
                "a quoted field goes on after its closing quote. Quote the whole field, and write "
                "a quote inside it as \"\".");
    }
    if (!more || text.size() > kMaxRowBytes) {
      if (scan.open_quote != kNowhere) {
        refuse_at(scan.open_quote,
                  "a quote opens a field and is never closed. Close or remove it.");
      }
      refuse_at(0, fmt::format("the line is longer than the limit of {} bytes.", kMaxRowBytes));
    }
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

}  // namespace calsweep::input
