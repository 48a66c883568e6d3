// How the threads and the memory of a run are shared out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace calsweep::runtime {

struct Budget {
  std::uint64_t memory = 0;
  int threads = 1;
  std::size_t chunk_rows = 0;    ///< Read at once by a thread.
  std::size_t piece_keys = 0;    ///< Sorted at once by a thread.
  std::size_t counted_keys = 0;  ///< Distinct keys that a thread counts rather than stores.
  std::uint64_t fixed = 0;       ///< Bytes for the program and its threads. These share the rest:
  std::uint64_t rows = 0;
  std::uint64_t terms = 0;
  std::uint64_t slices = 0;
  std::uint64_t wave = 0;

  /// Moves `bytes` from the shares to the fixed part.
  void set_aside(std::uint64_t bytes);
  /// Gives a small wave what `stored_bytes` of rows leave of their share.
  void lend_to_wave(std::uint64_t stored_bytes);
  /// Throws InputError, naming a budget that would do, if `what` needs more than its `share`.
  void require(std::uint64_t needed, std::uint64_t share, std::string_view what) const;
};

/// Uses fewer threads if the memory cannot hold them all. Throws InputError if it cannot hold one.
/// The reader needs `reader_bytes` for each thread, with chunks of `chunk_rows(memory, threads)`.
Budget make_budget(std::uint64_t memory, int threads, std::uint64_t reader_bytes);
std::size_t chunk_rows(std::uint64_t memory, int threads);

}  // namespace calsweep::runtime
