// The slices of a study. Rows that no slice tells apart form an atom; a slice is a set of atoms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/row.hpp"

namespace calsweep::slicing {

/// The period of rows that have no time.
inline constexpr std::string_view kUnknownPeriod = "unknown";

struct Slice {
  std::string population = "all";
  std::string group = "all";
  std::string period = "all";
  std::vector<AtomId> atoms;
  /// For one period: the slice of the same population and group over all periods.
  std::optional<std::size_t> all_periods;
  /// For a selected population: its complement in the same group and period, if that has rows.
  std::optional<std::size_t> complement;
};

/// The columns of --search. A row's marks hold the number of its value in each, in so many bits.
struct SearchedValues {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> labels;  ///< [column][number]
  std::uint32_t bits = 0;
};

struct SliceCatalog {
  /// In the order of the tables: all/all/all first, and every slice before those of its periods.
  /// The period changes slowest and the population fastest. A population may have no atoms.
  std::vector<Slice> slices;
  std::size_t atoms = 1;
  /// Under `compare`: the sides' labels in sorted order, and each atom's place among them.
  std::vector<std::string> sides;
  std::vector<std::uint32_t> side_of_atom;
  std::vector<std::string> notices;
  SearchedValues searched;
  /// What the atoms and slices take in a run. If that passed the slicer's limit, some are missing.
  std::uint64_t bytes = 0;
  std::uint64_t thread_bytes = 0;  ///< What one more thread would add.
};

}  // namespace calsweep::slicing
