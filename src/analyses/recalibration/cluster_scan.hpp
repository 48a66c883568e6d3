// An archive's resolved forecasts, a whole cluster at a time, within a memory budget. Clusters that
// do not fit are left for another reading of the archive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "input/archive.hpp"
#include "slicing/slicer.hpp"

namespace calsweep::analyses {

/// To four significant digits of the distance from 0 or 1, which bounds the distinct values.
Tick coarse_tick(Tick tick);

/// The rows of a cluster that have one atom and one key, whose tick is coarse.
struct EqualRows {
  std::uint64_t cluster = 0;
  input::Time time = input::kNoTime;  ///< The earliest.
  std::uint64_t count = 0;
  ForecastKey key = 0;
  slicing::AtomId atom = 0;
};

struct ScannedCluster {
  std::uint64_t id = 0;
  input::Time time = input::kNoTime;  ///< Of its earliest resolved forecast.
  std::span<const EqualRows> rows;
};

class ClusterScan {
 public:
  /// Reads the archive once, after which the slicer knows every atom. `time_column` is a place in
  /// the chunks' times.
  ClusterScan(input::Archive& archive, slicing::Slicer& slicer,
              std::optional<std::size_t> time_column, input::ReadOptions options,
              std::size_t bytes);

  [[nodiscard]] const slicing::SliceCatalog& catalog() const { return catalog_; }

  /// An independent row is a cluster of its own. Nothing visited depends on the order of the rows,
  /// but for the atoms' numbers and the order of the visits.
  void for_each(const std::function<void(const ScannedCluster&)>& visit);

 private:
  void read_from(std::uint64_t first_cluster);
  void collapse();
  void make_room();
  void visit_held(const std::function<void(const ScannedCluster&)>& visit) const;

  input::Archive& archive_;
  slicing::Slicer& slicer_;
  std::optional<std::size_t> time_column_;
  input::ReadOptions options_;
  bool independent_;
  slicing::SliceCatalog catalog_;
  std::vector<std::uint64_t> atom_signatures_;  ///< Unlike their numbers, these never vary.

  std::vector<EqualRows> held_;  ///< Every row of the clusters from `first_` to `last_`.
  std::uint64_t first_ = 0;
  std::uint64_t last_ = 0;
};

}  // namespace calsweep::analyses
