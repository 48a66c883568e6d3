#include "input/formats/hdf5/pickle.hpp"

#include <fmt/format.h>

#include <charconv>

#include "input/formats/hdf5/stored_column.hpp"

namespace calsweep::input {
namespace {

/// A pickle's strings are Latin-1, with \uXXXX and \UXXXXXXXX for the other characters.
std::string unescape(std::string_view escaped) {
  std::string text;
  while (!escaped.empty()) {
    const std::size_t digits = escaped.starts_with("\\u") ? 4 : escaped.starts_with("\\U") ? 8 : 0;
    std::uint32_t code = static_cast<unsigned char>(escaped[0]);
    const bool is_escape = digits > 0 && escaped.size() >= digits + 2;
    if (is_escape) std::from_chars(escaped.data() + 2, escaped.data() + 2 + digits, code, 16);
    append_utf8(text, code);
    escaped.remove_prefix(is_escape ? digits + 2 : 1);
  }
  return text;
}

}  // namespace

std::vector<std::string> pickled_names(std::string_view pickle) {
  std::vector<std::string> names;
  for (std::size_t end = 0; (end = pickle.find('\n')) != std::string_view::npos;) {
    const std::string_view line = pickle.substr(0, end);
    const std::size_t opcode = line.find_first_not_of("(asld");
    if (opcode != std::string_view::npos && (line[opcode] == 'V' || line[opcode] == 'I')) {
      names.push_back(unescape(line.substr(opcode + 1)));
    }
    pickle.remove_prefix(end + 1);
  }
  return names;
}

std::string_view pickled_value(std::string_view pickle, std::string_view key) {
  const std::string opening = fmt::format("V{}\np", key);
  const std::size_t found = pickle.find(opening);
  if (found == std::string_view::npos) return {};
  pickle.remove_prefix(pickle.find('\n', found + opening.size()) + 1);  // Past the key's number.
  return pickle.substr(0, pickle.find('\n') + 1);
}

}  // namespace calsweep::input
