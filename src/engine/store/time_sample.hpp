// When an archive's clusters are open, as a sample of them shows it. Cells of time are cut at the
// sample's quantiles.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/forecast_key.hpp"
#include "core/time.hpp"

namespace calsweep::engine {

/// Halfway from a forecast to its deadline, or whichever of the two times it has.
CALSWEEP_HOST_DEVICE Time midway(Time time, Time deadline) {
  if (time == kNoTime) return deadline;
  return deadline > time ? time + (deadline - time) / 2 : time;
}

/// The earliest of a cluster's rows, in each sense.
struct SampledCluster {
  std::uint64_t hash;
  Time midway, deadline;
};

/// It keeps the clusters with the least hashes, so the order of the rows cannot change it.
class TimeSample {
 public:
  explicit TimeSample(bool of_resolved) : of_resolved_(of_resolved) {}

  /// Takes the resolved or the unresolved forecasts that have any time. Without `clusters`, each
  /// row is one.
  void add(std::span<const ForecastKey> keys, std::span<const std::uint64_t> clusters,
           std::span<const Time> times, std::span<const Time> deadlines);
  void add(std::span<const SampledCluster> more);

  [[nodiscard]] std::vector<SampledCluster> clusters() const;

 private:
  void add(const SampledCluster& more);

  bool of_resolved_;
  std::unordered_map<std::uint64_t, SampledCluster> kept_;
  std::uint64_t greatest_hash_ = ~std::uint64_t{0};  ///< That can still be among the least.
};

}  // namespace calsweep::engine
