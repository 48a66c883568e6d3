// The cluster table: a shard's rows in order of cluster, as columns on the device.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "kernels/shared/shard.hpp"

namespace calsweep::kernels {

/// A cluster that is too large for one table comes alone, in several. All but the last are `open`.
enum class Piece : std::uint8_t { whole, open, last };

/// Stored rows of whole clusters, or a piece of one, on their way to a table.
struct ClusterShard {
  using Take = std::function<void(Shard::Words)>;

  RowFormat format;
  std::vector<std::size_t> part_rows;
  /// Hands over a part's runs, a few at a time. Several threads may each read a part.
  std::function<void(std::size_t part, const Take&)> read;
  Piece piece = Piece::whole;
  /// If the same rows come under this number in later rounds, so that a device may keep the table.
  std::optional<std::size_t> identity = std::nullopt;
  bool independent = false;  ///< As in the table.
  bool all_rows = false;     ///< Otherwise those in no slice of the batch may be left out.
  int threads = 1;           ///< That may read it.
};

/// A column that the format lacks is null.
template <template <class> class Column>
struct RowColumns {
  Column<ForecastKey> keys, baselines;
  Column<AtomId> atoms;
  Column<Time> times, deadlines;
  Column<double> weights;
  Column<std::uint64_t> marks;
};

template <class T>
using Pointer = T*;

struct ClusterTable {
  RowColumns<Pointer> columns = {};
  std::uint32_t size = 0;
  /// By row. Both count from 0, and a question's rows are together inside their cluster's.
  const std::uint32_t *cluster_of = nullptr, *question_of = nullptr;
  const std::uint64_t* hashes = nullptr;
  std::uint32_t clusters = 0;
  Piece piece = Piece::whole;
  /// If so, each row is a cluster of its own, whichever rows share its hash.
  bool independent = false;
  SliceMap slices = {};

  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint32_t cluster(std::uint32_t row) const {
    return cluster_of[row];
  }
  /// Places in `slices.members`.
  [[nodiscard]] CALSWEEP_HOST_DEVICE IndexRange slices_of(std::uint32_t row) const {
    return slices.of(atom(row));
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE AtomId atom(std::uint32_t row) const {
    return columns.atoms != nullptr ? columns.atoms[row] : 0;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE Time time(std::uint32_t row) const {
    return columns.times != nullptr ? columns.times[row] : kNoTime;
  }
  /// It is the time, unless the format holds it.
  [[nodiscard]] CALSWEEP_HOST_DEVICE Time deadline(std::uint32_t row) const {
    return columns.deadlines != nullptr ? columns.deadlines[row] : time(row);
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE double weight(std::uint32_t row) const {
    return columns.weights != nullptr ? columns.weights[row] : 1;
  }
  [[nodiscard]] CALSWEEP_HOST_DEVICE std::uint64_t mass_in(std::uint32_t slice,
                                                           std::uint32_t row) const {
    return columns.weights != nullptr ? slices.scales[slice].mass(columns.weights[row]) : 1;
  }

  CALSWEEP_HOST_DEVICE void set(std::size_t at, const Row& row, RowFormat format) const {
    columns.keys[at] = row.key;
    if (format.baseline) columns.baselines[at] = row.baseline;
    if (format.atom) columns.atoms[at] = row.atom;
    if (format.time) columns.times[at] = row.time;
    if (format.deadline) columns.deadlines[at] = row.deadline;
    if (format.weight) columns.weights[at] = row.weight;
    if (format.marks) columns.marks[at] = row.marks;
  }
};

/// The memory of a table's columns.
template <class Device>
class ColumnArrays {
 public:
  RowColumns<Pointer> room(Device& device, RowFormat format, std::size_t rows) {
    const auto column = [&](auto& array, bool stored) {
      return stored ? device.room(array, rows) : nullptr;
    };
    return {column(arrays_.keys, true),
            column(arrays_.baselines, format.baseline),
            column(arrays_.atoms, format.atom),
            column(arrays_.times, format.time),
            column(arrays_.deadlines, format.deadline),
            column(arrays_.weights, format.weight),
            column(arrays_.marks, format.marks)};
  }

 private:
  template <class T>
  using Array = typename Device::template Array<T>;
  RowColumns<Array> arrays_;
};

/// A time as a number that is greater the earlier it is, and 0 for none. It is its own inverse.
CALSWEEP_HOST_DEVICE std::uint64_t earliness(std::uint64_t time) {
  return (std::uint64_t{1} << 63) - time;
}

}  // namespace calsweep::kernels
