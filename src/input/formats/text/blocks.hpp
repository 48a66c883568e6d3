// A text file as blocks of whole records, which workers parse apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "input/formats/text/records.hpp"
#include "input/formats/text/text_stream.hpp"

namespace calsweep::input {

inline constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
inline constexpr std::size_t kBlockPadding = 64;  ///< simdjson reads past the end.

/// Where a file's rows start, and how they end.
struct TextLayout {
  Dialect dialect;
  std::size_t row_fields = 0;
  std::size_t skipped_bytes = 0;
  std::uint64_t first_line = 1;
};

struct TextBlock {
  TextBlock() = default;
  TextBlock(std::string_view records, std::uint64_t line) : first_line(line) {
    text.reserve(records.size() + kBlockPadding);
    text = records;
  }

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

  /// The first line so far where a quoted field holds what look like rows, or 0.
  [[nodiscard]] std::uint64_t swallowing_line() const { return swallowing_line_; }

 private:
  TextStream stream_;
  TextLayout layout_;
  std::uint64_t swallowing_line_ = 0;
  std::uint64_t line_;
  std::string rest_;
  double share_ = 0;
};

/// Throws InputError unless the text is UTF-8 with no NUL.
void check_text(std::string_view text, std::string_view file, std::uint64_t first_line);

[[noreturn]] void refuse_line(std::string_view file, std::uint64_t line, std::string_view fault);
[[noreturn]] void refuse_long_line(std::string_view file, std::uint64_t line);

}  // namespace calsweep::input
