// Regroups a table's pieces into blocks of one size, so that writing does not depend on the pieces.
#pragma once

#include <cstddef>
#include <functional>

#include "calsweep/table.hpp"

namespace calsweep::results {

inline constexpr std::size_t kTableBlockRows = 8192;

class TableBuffer {
 public:
  explicit TableBuffer(const Table& first_piece);

  /// Calls `write` with each block that fills. Throws std::logic_error if the piece has other
  /// columns than the first, or text that is too long for the blocks already written.
  void append(const Table& piece, const std::function<void(const Table&)>& write);

  /// The rows that fill no block.
  [[nodiscard]] const Table& rest() const { return block_; }

 private:
  Table block_;  ///< Its `max_text_bytes` are fixed once it has been written.
  bool written_ = false;
};

}  // namespace calsweep::results
