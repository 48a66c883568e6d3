// Edges, changes over time and blends, over many archives.
#pragma once

#include "inference_study.hpp"

namespace calsweep::test {

/// Gives the intervals of a "noisy" copy of the price, of a "bull" and of a forecaster with a
/// "real" edge; those of the last one's "bins" that are not sparse; and how often the noisy copy's
/// "blend ships".
Measured measure_edges(const ShockWorld& world, int archives);

/// Gives how often there was a finding "changed", and how often it was "dated" within one span of
/// the change. Without a change, it also gives the intervals of the spans' "mean_gap".
Measured measure_changes(const ShockWorld& world, const Drift& drift, int archives);

}  // namespace calsweep::test
