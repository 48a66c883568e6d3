#include "input/expressions/column_call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/cell_text.hpp"

namespace calsweep::input {

/// Names that differ only in case or in separators are alike, so the separator is spelt in hex.
std::string ColumnCall::name() const {
  std::string text = fmt::format("{}({}", kNames[static_cast<std::size_t>(function)], column);
  if (function == Function::share_above) text += "; " + threshold;
  if (function != Function::part) return text + ')';
  text += "; ";
  for (const char byte : separator) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text + fmt::format("; {})", place);
}

std::optional<ColumnCall> ColumnCall::named(std::string_view name) {
  const std::size_t open = name.find('(');
  const auto* const known = std::ranges::find(kNames, name.substr(0, open));
  if (known == kNames.end() || open == std::string_view::npos || !name.ends_with(')')) return {};
  ColumnCall call = {static_cast<Function>(known - kNames.begin())};
  std::string_view rest = name.substr(open + 1, name.size() - open - 2);
  const auto take_last = [&] {
    const std::size_t at = std::min(rest.rfind("; "), rest.size());
    const std::string_view last = rest.substr(std::min(at + 2, rest.size()));
    rest = rest.substr(0, at);
    return last;
  };
  if (call.function == Function::share_above) call.threshold = take_last();
  if (call.function == Function::part) {
    call.place = parse_plain_integer(take_last()).value_or(0);
    for (std::string_view hex = take_last(); hex.size() >= 2; hex.remove_prefix(2)) {
      unsigned char byte = 0;
      std::from_chars(hex.data(), hex.data() + 2, byte, 16);
      call.separator += static_cast<char>(byte);
    }
    if (call.place == 0 || call.separator.empty()) return {};
  }
  call.column = rest;
  return call.name() == name ? std::optional(call) : std::nullopt;
}

std::vector<std::string> ColumnCall::columns() const {
  if (threshold.empty() || parse_number(threshold, DecimalMark::point)) return {column};
  return {column, threshold};
}

}  // namespace calsweep::input
