#include "results/report/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "core/printable.hpp"

namespace calsweep::results::report {
namespace {

using Replacements = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string replaced(std::string text, Replacements replacements) {
  for (const auto& [old_text, new_text] : replacements) {
    std::size_t at = text.find(old_text);
    if (at == std::string::npos) continue;
    std::string result;
    std::size_t done = 0;
    for (; at != std::string::npos; at = text.find(old_text, done)) {
      result.append(text, done, at - done).append(new_text);
      done = at + old_text.size();
    }
    text = std::move(result.append(text, done));
  }
  return text;
}

}  // namespace

std::string escape_markup(std::string_view text) {
  // XML forbids the last two characters.
  return replaced(printable(text), {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"\"", "&quot;"},
                                    {"\uFFFE", "\uFFFD"},
                                    {"\uFFFF", "\uFFFD"}});
}

std::string escape_script(std::string_view json) {
  return replaced(std::string(json), {{"<", "\\u003c"}});
}

std::string json_string(std::string_view text) {
  return '"' + escape_script(replaced(printable(text), {{"\\", "\\\\"}, {"\"", "\\\""}})) + '"';
}

std::string count_text(std::uint64_t count) {
  std::string digits = fmt::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, 1, ',');
  return digits;
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string figure_text(double value, bool plus_sign) {
  if (std::isnan(value)) return "–";
  const double size = std::abs(value);
  const double from_end = std::min(size, std::abs(1 - size));
  int decimals = 3;
  for (double least = 5e-4; from_end > 5e-10 && from_end < least; least /= 10) ++decimals;
  const char* sign = size <= 5e-10 ? "" : value < 0 ? "−" : plus_sign ? "+" : "";
  // Ties round up, as in the page's data.
  return fmt::format("{}{:.{}f}", sign, decimals == 3 ? std::round(size * 1e3) / 1e3 : size,
                     decimals);
}

std::string interval_text(double low, double high) {
  return std::isnan(low) ? "–" : figure_text(low) + " to " + figure_text(high);
}

}  // namespace calsweep::results::report
