// How many independent forecasts stand behind a slice and each of its bins.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/binning/slice_bins.hpp"

namespace calsweep::engine {

struct SpanSupport {
  std::uint64_t clusters = 0;
  double design_count = 0;
  double even_clusters = 0;  ///< As many of one size would be worth as much (Kish).
};

struct Support {
  bool clustered = false;
  std::uint64_t clusters = 0;
  double size_squares = 0;  ///< These three are sums over the clusters, in the profile's weights.
  double z_term_squares = 0;
  double z_root_squares = 0;
  std::uint64_t with_both_outcomes = 0;  ///< Clusters.
  /// Rho: the correlation of a cluster's residuals inside one primary bin, and in all.
  double correlation = 0;
  double cluster_correlation = 1;
  std::vector<SpanSupport> spans;
  /// By total, the rows that are their cluster's only one and have no weight.
  std::vector<std::uint64_t> lone_rows;
};

/// Each row is a cluster of its own.
Support row_support(const SliceBins& bins);

}  // namespace calsweep::engine
