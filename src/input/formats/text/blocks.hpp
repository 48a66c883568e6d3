// A text file as blocks of whole records, which workers parse apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "input/formats/text/text_stream.hpp"

namespace calsweep::input {

inline constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
inline constexpr std::size_t kBlockPadding = 64;  ///< simdjson reads past the end.

/// Where a file's rows start, and how they end.
struct TextLayout {
  char delimiter = '\0';  ///< None in JSON Lines.
  std::size_t skipped_bytes = 0;
  std::uint64_t first_line = 1;
};

struct TextBlock {
  std::string text;  ///< Ends in a line end, and has `kBlockPadding` bytes to spare.
  std::uint64_t first_line = 1;
  double share = 0;
};

class BlockReader {
 public:
  BlockReader(const std::filesystem::path& path, const std::string& encoding,
              const TextLayout& layout);

  /// False at the end. Throws InputError for a misplaced quote or a record that is too long.
  bool next(TextBlock& block);

 private:
  TextStream stream_;
  char delimiter_;
  std::uint64_t line_;
  std::string rest_;
  double share_ = 0;
};

/// Throws InputError unless the text is UTF-8 with no NUL.
void check_text(std::string_view text, std::string_view file, std::uint64_t first_line);

[[noreturn]] void refuse_line(std::string_view file, std::uint64_t line, std::string_view fault);

}  // namespace calsweep::input
