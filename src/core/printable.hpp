// Text from a file, made safe to show.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>

namespace calsweep::inline core {

/// The bytes of the UTF-8 character that starts `text`, or 0 if none does (RFC 3629).
inline std::size_t utf8_character_bytes(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t bytes = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return 0;
  unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  for (std::size_t at = 1; at < bytes; ++at, low = 0x80, high = 0xBF) {
    const auto next = static_cast<unsigned char>(text[at]);
    if (next < low || next > high) return 0;
  }
  return bytes;
}

/// Writes control codes, direction overrides and bytes that are not UTF-8 as \xHH.
inline std::string printable(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string safe;
  while (!text.empty()) {
    const std::size_t bytes = utf8_character_bytes(text);
    const std::string_view character = text.substr(0, bytes == 0 ? 1 : bytes);
    char32_t code = static_cast<unsigned char>(character[0]) & (bytes > 1 ? 0x7FU >> bytes : 0xFFU);
    for (const char next : character.substr(1)) code = code << 6 | (next & 0x3F);
    const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool direction = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    if (bytes == 0 || control || direction) {
      for (const unsigned char byte : character) {
        safe += {'\\', 'x', kHex[byte >> 4], kHex[byte & 15]};
      }
    } else {
      safe += character;
    }
    text.remove_prefix(character.size());
  }
  return safe;
}

/// Quoted for a shell, if it must be.
inline std::string shell_word(std::string_view text) {
  const auto is_safe = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+./,:=").find(letter) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return std::string(text);
  std::string word = "'";
  for (const char letter : printable(text))
    word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace calsweep::inline core
