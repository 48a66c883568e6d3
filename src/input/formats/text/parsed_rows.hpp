// Some rows of a text file, as cells in the wanted columns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "input/formats/text/blocks.hpp"
#include "input/source/limits.hpp"

namespace calsweep::input {

/// For each column, where in `ParsedRows::cells` it goes, or `kNoSlot`.
using Slots = std::vector<int>;
inline constexpr int kNoSlot = -1;

class ParsedRows {
 public:
  std::vector<std::vector<std::string_view>> cells;  ///< For each slot.
  std::vector<std::uint64_t> lines;
  std::vector<std::uint64_t> skipped_lines;

  void reset(std::size_t slots) {
    cells.resize(slots);
    for (auto& column : cells) column.clear();
    lines.clear();
    skipped_lines.clear();
    kept_.release();
  }
  template <class CellOfSlot>
  void add_row(std::string_view file, std::uint64_t line, const CellOfSlot& cell_of) {
    lines.push_back(line);
    if (lines.size() * cells.size() > kMaxBlockCells) {
      refuse_line(file, line,
                  "the rows leave out too many of the columns. Give them the same names.");
    }
    std::size_t slot = 0;
    for (auto& column : cells) column.push_back(cell_of(slot++));
  }
  /// A copy that holds until the next `reset`.
  std::string_view keep(std::string_view cell) {
    auto* const copy = static_cast<char*>(kept_.allocate(cell.size(), 1));
    std::ranges::copy(cell, copy);
    return {copy, cell.size()};
  }

 private:
  std::pmr::monotonic_buffer_resource kept_;
};

}  // namespace calsweep::input
