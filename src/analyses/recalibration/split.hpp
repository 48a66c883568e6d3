// Which clusters the maps are fitted on, and which judge them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "analyses/recalibration/cluster_scan.hpp"

namespace calsweep::analyses {

class Split {
 public:
  /// At the time that best halves the clusters, or by the seed if no time leaves a tenth of them on
  /// each side.
  Split(ClusterScan& scan, bool has_times, std::uint64_t seed);

  /// Under a split by time, a cluster with no time is fitted on.
  [[nodiscard]] bool holds_out(const ScannedCluster& cluster) const;
  /// Random bits, independent of the side.
  [[nodiscard]] std::uint64_t lot_of(const ScannedCluster& cluster) const;

  /// The first time that is held out, as ISO 8601 text. Nothing for a seeded split.
  [[nodiscard]] std::optional<std::string> held_out_from() const;

 private:
  std::uint64_t seed_;
  std::optional<input::Time> first_held_out_;
};

}  // namespace calsweep::analyses
