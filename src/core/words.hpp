// Names and lists as users type them.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace calsweep::inline core {

inline std::string_view without_outer_spaces(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

/// The same for names that differ only in letter case and outer spaces.
inline std::string folded_name(std::string_view name) {
  std::string folded(without_outer_spaces(name));
  for (char& letter : folded) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return folded;
}

/// The items between commas, without outer spaces. Empty text has none.
inline std::vector<std::string> comma_list(std::string_view text) {
  std::vector<std::string> items;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    items.emplace_back(without_outer_spaces(text.substr(start, end - start)));
    start = end + 1;
  }
  return items;
}

}  // namespace calsweep::inline core
