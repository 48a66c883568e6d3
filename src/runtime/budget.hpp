// How the threads and the memory of a run are shared out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace calsweep::runtime {

inline constexpr std::uint64_t kBytesInPieceKey = 128;

/// What a run is known or expected to need, in bytes. A refusal names a size that meets them all.
struct Demands {
  std::uint64_t stored = UINT64_MAX / 2;  ///< The rows. Until they are read, their whole share.
  std::uint64_t catalog = 0;              ///< Labels, atoms and slices,
  std::uint64_t thread_catalog = 0;       ///< and what each further thread would add to them.
  std::uint64_t slices = 0;               ///< For the largest slice alone,
  std::uint64_t wave = 0;                 ///< and for its smallest wave or other pass.
  std::uint64_t early = 0;                ///< Held before any of the above.
};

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

  int cpus = 1;  ///< These four are what it was made from.
  std::uint64_t reader_bytes = 0;
  std::uint64_t aside = 0;
  Demands demands = {};

  /// Moves `bytes` from the shares to the fixed part.
  void set_aside(std::uint64_t bytes);
  /// Shares out again, lending what the rows leave of their share to what needs it.
  void foresee(const Demands& known);

  /// What there is before any row is stored, and what there is for the catalog while rows are.
  [[nodiscard]] std::uint64_t early_room() const { return memory - fixed; }
  [[nodiscard]] std::uint64_t catalog_room() const { return early_room() - rows; }

  /// Each throws InputError, naming a size that would do, if `what` does not fit.
  void require_early(std::uint64_t needed, std::string_view what) const;
  void require_catalog() const;
  void require_slices(std::uint64_t needed, std::string_view what) const;
  void require_wave(std::uint64_t needed, std::string_view what) const;
};

/// Uses fewer threads if the memory cannot hold them all. Throws InputError if it cannot hold one.
/// The reader needs `reader_bytes` for each thread, with chunks of `chunk_rows(memory, threads)`.
Budget make_budget(std::uint64_t memory, int threads, std::uint64_t reader_bytes);
std::size_t chunk_rows(std::uint64_t memory, int threads);

}  // namespace calsweep::runtime
