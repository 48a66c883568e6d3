// The archive, read once and kept in the two orders that the later steps need.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/store/key_counter.hpp"
#include "engine/store/row_store.hpp"
#include "engine/workspace.hpp"
#include "input/archive.hpp"
#include "slicing/slicer.hpp"

namespace calsweep::engine {

/// An atom's rows, each counted once.
struct Ledger {
  std::uint64_t forecasts = 0;
  std::uint64_t missing = 0;
  std::uint64_t invalid = 0;

  void operator+=(const Ledger& more) {
    forecasts += more.forecasts;
    missing += more.missing;
    invalid += more.invalid;
  }
};

/// In a team, each rank holds the pages and buckets that it owns, and all hold the ledgers.
struct StoredRows {
  bool has_atoms = false;  ///< If so, each stored row ends with its atom.
  bool clustered = false;
  /// Every forecast, by page: counted, or else as a row of its key.
  std::vector<std::vector<CountedKey>> counted;
  RowStore keys;
  std::vector<std::uint64_t> unresolved_keys;  ///< How many of each page's rows.
  /// Resolved forecasts by the top bits of their cluster's hash: the hash, then the key.
  RowStore clusters;
  std::vector<Ledger> ledgers;
  slicing::SliceCatalog catalog;
  input::ReadReport report;
  /// No slice has more distinct probabilities.
  std::uint64_t most_ticks = 0;
};

StoredRows read_rows(input::Archive& archive, slicing::Slicer& slicer, Workspace& work);

}  // namespace calsweep::engine
