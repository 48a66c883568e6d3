#include "results/report/canvas.hpp"

#include <vector>

#include "results/report/markup.hpp"

namespace calsweep::results::report {
namespace {

/// Breaks at spaces, and inside a word that is longer than a line.
std::vector<std::string_view> wrapped(std::string_view text, std::size_t most_bytes) {
  std::vector<std::string_view> lines;
  while (text.size() > most_bytes) {
    std::size_t end = text.rfind(' ', most_bytes);
    const bool at_space = end != std::string_view::npos;
    if (!at_space) end = most_bytes;
    while (end > 1 && (text[end] & 0xC0) == 0x80) --end;
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end + (at_space ? 1 : 0));
  }
  lines.push_back(text);
  return lines;
}

}  // namespace

std::string captioned_svg(std::string_view title, std::string_view drawing, double height,
                          std::string_view caption) {
  constexpr double kLineHeight = 15;
  Canvas lines;
  double y = height + 4;
  for (const std::string_view line : wrapped(caption, 108)) {
    lines.text(10, y += kLineHeight, "start", escape_markup(line));
  }
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
                     R"(viewBox="0 0 {0} {1}" role="img" {2}>)"
                     "\n<title>{5}</title>\n"
                     R"(<rect width="100%" height="100%" fill="#fff"/>)"
                     "\n{3}<g class=\"caption\" font-size=\"11\">{4}</g>\n</svg>\n",
                     kWidth, y + 10, kTypeface, drawing, lines.svg, title);
}

}  // namespace calsweep::results::report
