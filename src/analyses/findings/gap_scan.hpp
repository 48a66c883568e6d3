// Tests of gaps over every range of neighbouring zones. A zone is one of the primary rule's bins,
// or several where the rule has many.
//
// A test's score is a sum of residuals (outcome less probability) over its standard error. The
// variance is the larger of the one observed and the one that calibration implies: the first is too
// small when rare events fail to occur, and the second when they do.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "analyses/estimate.hpp"
#include "engine/bootstrap/evidence.hpp"

namespace calsweep::analyses {

inline constexpr std::size_t kMaxZones = 20;

/// Zones from `first` to before `end`.
struct ZoneRange {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Each zone's first bin, and last the number of bins. Pooled zones hold similar counts.
std::vector<std::size_t> zone_starts(std::span<const engine::BinEvidence> bins);

/// Every range, in the order in which scores are given.
std::vector<ZoneRange> zone_ranges(std::size_t zones);

/// Some rows, summed by zone.
struct ZoneSums {
  ZoneSums(const engine::SliceEvidence& evidence, std::span<const std::size_t> starts,
           std::size_t max_replicates);

  /// Without `part`, whose rows are among these.
  [[nodiscard]] ZoneSums without(const ZoneSums& part) const;

  /// How far a replicate lies from the sample.
  struct Deviation {
    float count = 0;
    float residual = 0;
  };

  std::vector<engine::BinSums> zones;
  std::vector<engine::BinSums> open;  ///< The unresolved rows, which have no events.
  std::vector<engine::BinSizes> sizes;
  double correlation = 0;             ///< Of outcomes inside a cluster.
  std::size_t replicates = 0;         ///< 0 for independent rows, whose variances need none.
  std::vector<Deviation> deviations;  ///< [zone][replicate]
  Shock shock = {};                   ///< Scores leave it out, so it raises what they must pass.
};

engine::BinSums sum_over(std::span<const engine::BinSums> zones, ZoneRange range);
engine::BinSizes sum_over(std::span<const engine::BinSizes> zones, ZoneRange range);
inline double gap_of(const engine::BinSums& sums) {
  return (sums.events - sums.probability) / sums.weight;
}

/// For each range: the score against calibration. 0 if a zone at its end is empty.
std::vector<double> gap_scores(const ZoneSums& rows);

/// The same against equal gaps in each zone, for disjoint rows (as Mantel and Haenszel stratify).
std::vector<double> contrast_scores(const ZoneSums& first, const ZoneSums& second);

/// The size that a score passes with this chance, its variance being from so many replicates.
double critical_score(double level, std::size_t replicates);

/// Disjoint ranges whose score passes `critical` in size, as places in `zone_ranges`, low to high.
std::vector<std::size_t> strongest_ranges(std::span<const double> scores, std::size_t zones,
                                          double critical);

}  // namespace calsweep::analyses
