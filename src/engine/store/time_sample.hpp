// When an archive's clusters are open, as a sample of them shows it. Cells of time are cut at the
// sample's quantiles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/forecast_key.hpp"
#include "core/least_hashes.hpp"
#include "core/time.hpp"

namespace calsweep::engine {

/// Halfway from a forecast to its deadline, or whichever of the two times it has.
CALSWEEP_HOST_DEVICE Time midway(Time time, Time deadline) {
  if (time == kNoTime) return deadline;
  return deadline > time ? time + (deadline - time) / 2 : time;
}

/// When a forecast was made, as far as is known.
CALSWEEP_HOST_DEVICE Time time_or_deadline(Time time, Time deadline) {
  return time != kNoTime ? time : deadline;
}

struct TimeRange {
  Time first = std::numeric_limits<Time>::max(), last = kNoTime;

  void operator+=(const TimeRange& more) {
    *this = {std::min(first, more.first), std::max(last, more.last)};
  }
};

/// The earliest of a cluster's rows, in each sense.
struct SampledCluster {
  std::uint64_t hash;
  Time time, midway, deadline;

  void operator+=(const SampledCluster& more);
};

class TimeSample {
 public:
  explicit TimeSample(bool of_resolved) : of_resolved_(of_resolved) {}

  /// Takes the resolved or the unresolved forecasts that have any time. Without `clusters`, each
  /// row is one.
  void add(std::span<const ForecastKey> keys, std::span<const std::uint64_t> clusters,
           std::span<const Time> times, std::span<const Time> deadlines);
  void add(std::span<const SampledCluster> more, TimeRange range) {
    kept_.add_all(more);
    range_ += range;
  }

  [[nodiscard]] std::vector<SampledCluster> clusters() const { return kept_.items(); }
  /// Of all forecasts that were taken, and not only of the sample.
  [[nodiscard]] TimeRange range() const { return range_; }

 private:
  static constexpr std::size_t kSampleSize = 2048;

  bool of_resolved_;
  TimeRange range_;
  LeastHashes<SampledCluster> kept_{kSampleSize};
};

}  // namespace calsweep::engine
