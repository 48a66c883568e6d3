// The start of a text file, from which its format, layout and columns are learnt.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "input/formats/text/records.hpp"

namespace calsweep::input {

struct TextHead {
  std::filesystem::path path;
  std::string text;  ///< After any byte-order mark.
  std::size_t mark_bytes = 0;
  std::uint64_t expected_lines = 0;
};

/// The last line may be cut short.
TextHead read_head(const std::filesystem::path& path, const std::string& encoding);

/// Throws InputError if there is no whole line, or if they are not UTF-8.
void keep_whole_lines(TextHead& head);

}  // namespace calsweep::input
