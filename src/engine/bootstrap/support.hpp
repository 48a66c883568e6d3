// How many independent forecasts stand behind a slice and each of its bins.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/bootstrap/evidence.hpp"
#include "engine/bootstrap/layout.hpp"
#include "engine/entries/cells.hpp"
#include "engine/residuals/residuals.hpp"

namespace calsweep::engine {

struct SpanSupport {
  std::uint64_t clusters = 0;
  double design_count = 0;
};

struct Support {
  bool clustered = false;
  std::uint64_t clusters = 0;
  double size_squares = 0;  ///< These three are sums over the clusters, in the profile's weights.
  double z_term_squares = 0;
  double z_root_squares = 0;
  std::uint64_t with_both_outcomes = 0;  ///< Clusters.
  double correlation = 0;                ///< Rho, inside a cluster and a primary bin.
  Residuals residuals;
  std::vector<SpanSupport> spans;
  std::vector<std::array<BinSums, 2>> halves;  ///< For each of the primary spans, with clusters.
};

/// Each row is a cluster of its own.
Support row_support(const SliceBins& bins);

/// From one pass over the batch's entries, which `also` gets too.
std::vector<Support> cluster_support(const Batch& batch, std::span<const SliceBins> bins,
                                     std::span<const SliceLayout> layouts, std::uint64_t seed,
                                     Workspace& work, const EntryTask& also);

}  // namespace calsweep::engine
