#include "input/formats/text/text_head.hpp"

#include <algorithm>

#include "input/formats/text/blocks.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {

TextHead read_head(const std::filesystem::path& path, const std::string& encoding) {
  constexpr std::uint64_t kHeadLines = 200;
  TextStream stream(path, encoding);
  TextHead head;
  head.path = path;
  std::string& text = head.text;
  std::uint64_t lines = 0;
  for (bool more = true; more && lines < kHeadLines && text.size() <= kMaxRowBytes;) {
    const std::size_t held = text.size();
    more = stream.append_to(text, kBlockBytes);
    if (!more) text += '\n';
    lines += count_line_ends(std::string_view(text).substr(held));
  }
  head.mark_bytes = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  text.erase(0, head.mark_bytes);
  head.expected_lines =
      static_cast<std::uint64_t>(static_cast<double>(lines) / std::max(1e-9, stream.share_read()));
  return head;
}

void keep_whole_lines(TextHead& head) {
  head.text.resize(scan_records(head.text).end);
  if (head.text.empty()) refuse_long_line(head.path.string(), 1);
  check_text(head.text, head.path.string(), 1);
}

}  // namespace calsweep::input
