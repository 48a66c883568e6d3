// A list of texts as one string: each is its length in decimal, a colon, and its bytes.
#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "calsweep/error.hpp"

namespace calsweep::slicing {

inline void pack_text(std::string& packed, std::string_view text) {
  packed += std::to_string(text.size());
  packed += ':';
  packed += text;
}

inline std::vector<std::string_view> unpack_texts(std::string_view packed) {
  std::vector<std::string_view> texts;
  while (!packed.empty()) {
    std::size_t bytes = 0;
    const char* colon = std::from_chars(packed.data(), packed.data() + packed.size(), bytes).ptr;
    packed.remove_prefix(static_cast<std::size_t>(colon - packed.data()));
    if (bytes >= packed.size()) throw InputError("A saved list of slices is damaged.");
    texts.push_back(packed.substr(1, bytes));
    packed.remove_prefix(bytes + 1);
  }
  return texts;
}

}  // namespace calsweep::slicing
