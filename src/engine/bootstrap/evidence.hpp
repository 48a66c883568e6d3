// What findings rest on: one slice's bins under the primary rule. So that slices can be
// contrasted, all use the edges that the rule has in the slice all/all/all.
#pragma once

#include <vector>

#include "core/forecast_key.hpp"

namespace calsweep::engine {

/// Resolved forecasts, each times its weight. Weights have one unit in all slices.
struct BinSums {
  double weight = 0;
  double events = 0;
  double probability = 0;
};

struct BinSizes {
  double rows = 0, open_rows = 0;
  double squares = 0, event_squares = 0;  ///< Of the weights.
};

struct BinEvidence {
  Tick lower = 0;
  Tick upper = 0;
  BinSums sums;
  BinSums open;  ///< The unresolved forecasts, which have no events.
  BinSizes sizes;
  double design_count = 0;  ///< Independent forecasts that the bin is worth by design alone.
};

struct SliceEvidence {
  bool clustered = false;
  double outcome_correlation = 1;  ///< Inside a cluster: the rho of `design_count`.
  bool fixed_edges = true;         ///< False if the primary's edges were chosen from the outcomes.
  std::vector<BinEvidence> bins;
  /// The bins in the first replicates, at most `kEvidenceReplicates`: [replicate][bin]. With
  /// clusters all slices share the weights; without, disjoint slices are independent.
  std::vector<BinSums> replicates;
};

inline constexpr int kEvidenceReplicates = 512;

}  // namespace calsweep::engine
