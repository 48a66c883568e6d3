// How the work of reading is shared out.
#pragma once

#include <cstddef>
#include <functional>

namespace calsweep::input {

struct ReadOptions {
  int threads = 1;
  std::size_t chunk_rows = std::size_t{1} << 17;  ///< No chunk has more rows.
  /// Called with the share of the input that has been read, from one thread at a time.
  std::function<void(double)> progress;
  /// Read only share `part` of `parts` disjoint shares of the rows; see `Archive::merge`.
  int part = 0;
  int parts = 1;
  /// Batches are then handed out in the order of their rows, and can await their turns.
  bool in_order = false;
  bool takes_checksums = true;  ///< That reads every byte, of unused columns too.
};

}  // namespace calsweep::input
