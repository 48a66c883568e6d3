#include "results/report/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "core/printable.hpp"

namespace calsweep::results::report {
namespace {

constexpr double kLeastWithoutExponent = 1e-7;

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

double rounded(double value, int decimals) {
  double scale = 1;
  for (int place = 0; place < decimals; ++place) scale *= 10;
  return std::round(value * scale) / scale;
}

std::string typeset_figure(double value, bool plus_sign) {
  if (std::isnan(value)) return "–";
  const double size = std::abs(value);
  if (size < kNegligible) return "0.000";
  const std::string sign = value < 0 ? "−" : plus_sign ? "+" : "";
  const int decimals = figure_decimals(size);
  const double shown = rounded(size, decimals);
  if (shown < kLeastWithoutExponent)
    return sign + replaced(fmt::format("{:.1e}", shown), {{"e-0", "e-"}});
  return fmt::format("{}{:.{}f}", sign, shown, decimals);
}

std::string typeset_interval(double low, double high) {
  return std::isnan(low) ? "–" : typeset_figure(low) + " to " + typeset_figure(high);
}

}  // namespace calsweep::results::report
