// Rows to atoms, as a plan's populations, groups, periods and comparison divide them.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "calsweep/plan.hpp"
#include "input/archive.hpp"
#include "slicing/first_rows.hpp"
#include "slicing/search_marks.hpp"

namespace calsweep::slicing {

/// For each population: the rows left out for a missing value, then for each of its texts the
/// chunks that had it.
using PopulationCounts = std::vector<std::vector<std::uint64_t>>;

/// What one rank's slicer has found in its rows.
struct SeenAtoms {
  std::vector<std::string> keys;  ///< By the atoms' numbers.
  PopulationCounts counts;

  void members(auto& visit) { visit(keys, counts); }
};

class Slicer {
 public:
  /// Throws InputError if the plan's study settings are wrong.
  explicit Slicer(const Plan& plan, std::span<const input::ListedColumn> columns = {});
  ~Slicer();

  /// Under --deadline, this must be set before any row is classified.
  void set_as_of(Time as_of);
  /// So must the earliest times under --first. It is null without.
  [[nodiscard]] FirstRows* first_rows();
  [[nodiscard]] SearchMarks& search_marks();

  /// Past so many bytes, new atoms are only measured, and their rows go to atom 0. The catalog then
  /// says what all would have taken, and is good for nothing else.
  void limit_memory(std::uint64_t bytes, int threads);

  /// What to open the archive with.
  [[nodiscard]] const InputPlan& input_plan() const;
  [[nodiscard]] const input::ExtraColumns& extra_columns() const;

  /// False if every row is in atom 0.
  [[nodiscard]] bool divides_rows() const;
  /// True if clusters are blocks of time, which `classify` fills in.
  [[nodiscard]] bool makes_clusters() const;
  [[nodiscard]] bool has_periods() const;
  /// True if rows are dealt into folds by their hashes, which must then follow from the rows alone.
  [[nodiscard]] bool deals_rows() const;
  [[nodiscard]] bool tries_temperatures() const;

  /// What the plan needs stored of each resolved row.
  [[nodiscard]] RowFormat row_format(bool clustered) const;
  /// Each row's time, if that format has it.
  [[nodiscard]] std::span<const Time> times_of(const input::RowChunk& chunk) const;
  /// Each row's deadline, if that format has it, or else its time.
  [[nodiscard]] std::span<const Time> dates_of(const input::RowChunk& chunk) const;

  /// Holds back the rows that are not due.
  /// Gives each row's atom, if it divides rows, and its question and marks, if the format has them.
  /// Atoms are numbered from 0 as they are first seen.
  /// Throws as soon as there are too many slices. Safe to call from many workers at once.
  void classify(input::RowChunk& chunk, std::vector<AtomId>& atoms, int worker);

  /// The slices, once every row is classified. Only the atoms' numbers depend on row order.
  [[nodiscard]] SliceCatalog catalog() const;

  [[nodiscard]] SeenAtoms seen() const;
  /// Replaces the atoms and counts by the sum of `parts`, which slicers of the same plan made, and
  /// among which this one's own must be. The same parts in the same order give the same numbering,
  /// and the first part's atoms keep their numbers. Returns the new number of each old atom.
  std::vector<AtomId> merge(std::span<const SeenAtoms> parts);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace calsweep::slicing
