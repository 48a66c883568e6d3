// What CSV and JSON Lines share: blocks are cut in turn and parsed in parallel.
#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "input/formats/text/blocks.hpp"
#include "input/source/limits.hpp"
#include "input/source/source.hpp"

namespace calsweep::input {

/// A block's cells in the wanted columns.
struct ParsedRows {
  std::vector<std::vector<std::string_view>> cells;  ///< For each slot.
  std::vector<std::uint64_t> lines;
  std::vector<std::uint64_t> skipped_lines;

  /// Forgets the rows, and makes room for a block's worth of cells.
  void reset(std::size_t slots, std::size_t block_bytes);
  /// Adds a row of empty cells.
  void add_row(std::string_view file, std::uint64_t line) {
    lines.push_back(line);
    if (lines.size() * cells.size() > kMaxBlockCells) {
      refuse_line(file, line,
                  "the rows leave out too many of the columns. Give them the same names.");
    }
    for (auto& column : cells) column.emplace_back();
  }
  void drop_row() {
    lines.pop_back();
    for (auto& column : cells) column.pop_back();
  }
  /// A copy that holds until the next `reset`.
  std::string_view keep(std::string_view cell) {
    const std::string_view kept(free_, cell.size());
    free_ = std::ranges::copy(cell, free_).out;
    return kept;
  }

 private:
  ByteBuffer bytes_;
  char* free_ = nullptr;
};

inline constexpr int kNoSlot = -1;

/// One worker's parser, which fills a `ParsedRows` that has been reset.
using BlockParser = std::function<void(const TextBlock& block, ParsedRows& rows)>;

/// The first of a file, from which its layout and columns are learnt.
struct TextHead {
  std::filesystem::path path;
  std::string text;  ///< Whole lines, after any byte-order mark.
  std::size_t mark_bytes = 0;
  std::uint64_t expected_lines = 0;
};

class TextSource : public Source {
 public:
  SourceSize select(std::span<const ColumnRequest> requests) final;
  void read(const ReadOptions& options, const BatchConsumer& consume) final;

 protected:
  TextSource(const TextHead& head, const InputSettings& settings);

  /// `slots` has, for each column, where its cells go, or `kNoSlot`.
  [[nodiscard]] virtual BlockParser make_parser(const std::vector<int>& slots) const = 0;

  /// The whole rows in the head.
  [[nodiscard]] TextBlock first_block(const TextHead& head) const;
  /// Learns each column's kind, decimal mark and date order from the rows in the head.
  void learn_from(const TextHead& head);

  [[nodiscard]] BlockReader open_blocks() const { return {name, settings_.plan.encoding, layout_}; }

  InputSettings settings_;
  TextLayout layout_;

 private:
  std::uint64_t expected_rows_;
  std::vector<int> slots_;
  std::vector<int> requested_slots_;
};

std::unique_ptr<Source> open_text_source(const std::filesystem::path& path,
                                         const InputSettings& settings);
std::unique_ptr<Source> open_csv_source(const TextHead& head, const InputSettings& settings);
std::unique_ptr<Source> open_json_lines_source(const TextHead& head, const InputSettings& settings);

}  // namespace calsweep::input
