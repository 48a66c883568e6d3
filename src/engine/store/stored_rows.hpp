// The archive, read once and kept in the two orders that the later steps need.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/store/class_sums.hpp"
#include "engine/store/row_store.hpp"
#include "engine/store/time_sample.hpp"
#include "engine/store/weight_bounds.hpp"
#include "input/archive.hpp"
#include "slicing/slicer.hpp"

namespace calsweep::engine {

/// An atom's rows, each counted once.
struct Ledger {
  std::uint64_t forecasts = 0;
  std::uint64_t missing = 0;
  std::uint64_t invalid = 0;
  /// The rest are among the forecasts.
  std::uint64_t not_due = 0, late = 0, overdue = 0;
  std::uint64_t rounded_to_certain = 0;  ///< Resolved, and 0 or 1 by rounding alone.
  std::uint64_t rounded_and_wrong = 0;

  void operator+=(const Ledger& more) {
    forecasts += more.forecasts;
    missing += more.missing;
    invalid += more.invalid;
    not_due += more.not_due;
    late += more.late;
    overdue += more.overdue;
    rounded_to_certain += more.rounded_to_certain;
    rounded_and_wrong += more.rounded_and_wrong;
  }
};

/// In a team, each rank holds the pages and buckets that it owns, and all hold the ledgers.
struct StoredRows {
  bool clustered = false;
  /// Every forecast is counted, by rising key, or else is a row of its page.
  std::vector<CountedKey> counted;
  RowStore by_page;
  std::vector<std::uint64_t> unresolved_in_page;  ///< Of its rows, if there are no atoms.
  /// Resolved forecasts, by the top bits of their cluster's hash. Independent rows are here only
  /// if an analysis needs them.
  RowStore by_cluster;
  std::vector<Ledger> ledgers;
  ClassSums class_sums;
  /// Of the resolved forecasts and of the others, in no order. Empty if no times are stored.
  std::vector<SampledCluster> time_sample, open_time_sample;
  TimeRange time_range;  ///< Of the resolved forecasts.
  WeightBounds weight_bounds;
  slicing::SliceCatalog catalog;
  std::vector<std::uint8_t> shelf_of_atom;
  bool has_shelves = false;
  std::uint32_t most_slices_of_atom = 1;
  input::ReadReport report;
  /// No slice has more distinct probabilities.
  std::uint64_t most_ticks = 0;
  /// On any rank, if there are sides to compare.
  std::uint64_t most_rows_in_question = 0;

  [[nodiscard]] bool weighted() const { return by_page.format().weight; }
  [[nodiscard]] Ledger ledger_of(const slicing::Slice& slice) const;
  [[nodiscard]] kernels::MassScale scale_of(const slicing::Slice& slice) const;
  [[nodiscard]] std::span<const CountedKey> counted_in(kernels::IndexRange pages) const;
  /// Of this rank's two stores, in memory or on disk.
  [[nodiscard]] std::uint64_t bytes() const { return by_page.bytes() + by_cluster.bytes(); }
};

/// Calls `meanwhile` often, which may throw.
StoredRows read_rows(input::Archive& archive, slicing::Slicer& slicer, const Host& host,
                     const std::function<void()>& meanwhile);

}  // namespace calsweep::engine
