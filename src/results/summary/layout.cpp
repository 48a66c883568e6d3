#include "results/summary/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/printable.hpp"

namespace calsweep::results {
namespace {

constexpr std::size_t kPageWidth = 100;
constexpr std::size_t kWidestPadding = 40;  ///< One long label does not push every row aside.

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string table_text(std::string_view alignment, Lines rows) {
  std::vector<std::size_t> widths(alignment.size());
  for (auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], std::min(width_of(row[column]), kWidestPadding));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - std::min(widths[column], width_of(row[column])),
                                ' ');
      text += "  " + (alignment[column] == 'l' ? row[column] + padding : padding + row[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string shortened(std::string_view label) {
  constexpr std::size_t kKeptAtEnd = kWidestPadding / 2 - 2;
  if (width_of(label) <= kWidestPadding) return std::string(label);
  std::size_t head = 0, tail = label.size();
  while (width_of(label.substr(0, head + 1)) <= kKeptAtEnd) ++head;
  while (width_of(label.substr(tail)) < kKeptAtEnd) --tail;
  return fmt::format("{}...{}", label.substr(0, head), label.substr(tail));
}

std::string and_more(std::string_view first, std::size_t count) {
  return count > 1 ? fmt::format("{} and {} more", shortened(first), count_text(count - 1))
                   : shortened(first);
}

std::string paragraph_text(std::string_view lead, std::string_view text) {
  std::string lines(lead);
  std::size_t column = lead.size();
  std::istringstream words(printable(text));
  for (std::string word; words >> word;) {
    // An argument in quotes stays on one line, so that it can be pasted.
    std::string more;
    while (word.starts_with('\'') && std::ranges::count(word, '\'') % 2 == 1 && words >> more)
      word += ' ' + more;
    if (column > lead.size() && column + 1 + width_of(word) > kPageWidth) {
      lines += '\n' + std::string(lead.size(), ' ');
      column = lead.size();
    }
    if (column > lead.size()) word.insert(0, 1, ' ');
    lines += word;
    column += width_of(word);
  }
  return lines + '\n';
}

std::string labelled(std::string_view label, std::string_view text) {
  return paragraph_text(fmt::format("{:<10}", label), text);
}

std::string more_rows(std::size_t shown, std::size_t total, std::string_view table) {
  if (shown >= total) return "";
  return fmt::format("  and {} more in {}.csv\n", count_text(total - shown), table);
}

std::string interval_heading(double confidence) {
  return fmt::format("{:.6g}% interval", 100 * confidence);
}

}  // namespace calsweep::results
