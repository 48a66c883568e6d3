// How many independent forecasts stand behind a slice and each of its bins.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/bootstrap/cluster_entries.hpp"
#include "engine/bootstrap/evidence.hpp"
#include "engine/bootstrap/layout.hpp"
#include "kernels/cpu/shared_bins.hpp"

namespace calsweep::engine {

/// Sums over a slice's clusters.
struct ClusterSums {
  UInt128 clusters = 0;
  UInt128 size_squares = 0;
  UInt128 mixed_pairs = 0;  ///< Pairs of an event and a non-event in one cluster.
  UInt128 z_term_squares = 0;
  UInt128 z_root_squares = 0;

  void operator+=(const ClusterSums& more);
};

struct SpanSupport {
  std::uint64_t clusters = 0;
  double design_count = 0;
};

struct Support {
  bool clustered = false;
  ClusterSums sums;
  double correlation = 0;  ///< Of outcomes inside a cluster.
  std::vector<SpanSupport> spans;
  std::vector<std::array<BinSums, 2>> halves;  ///< For each of the primary spans, with clusters.

  [[nodiscard]] std::uint64_t clusters() const { return static_cast<std::uint64_t>(sums.clusters); }
};

/// Each row is a cluster of its own.
Support row_support(const SliceBins& bins);

/// Gathers a slice's support from its clusters.
class SupportCounter {
 public:
  SupportCounter(const SliceBins& bins, const SliceLayout& layout);

  struct CellCounts {
    std::uint64_t entries, size_squares;
    /// Of the second half of the clusters. The ticks may wrap.
    std::uint64_t count, events, ticks;
  };
  /// One thread's counts.
  struct Counts {
    ClusterSums sums;
    std::vector<CellCounts> cells;
    std::vector<kernels::WideSharing> sharing;
    /// Small clusters are counted here first, which takes half the time.
    std::vector<kernels::NarrowSharing> recent_sharing;
    std::uint32_t recent_clusters = 0;
    std::vector<kernels::CellEntry> scratch;

    /// Moves the recent sharing to the rest. It must come before any sum of counts.
    void settle();
    void operator+=(const Counts& more);
  };

  [[nodiscard]] Counts no_counts() const;
  [[nodiscard]] std::size_t count_bytes() const;

  /// Adds one cluster's entries in this slice, whose cells are the layout's parts.
  void add(std::span<const ClusterEntry> entries, std::size_t half, Counts& counts) const;

  [[nodiscard]] Support finish(const Counts& counts) const;

 private:
  /// A few rules, whose own cuts make coarser cells than all rules' do.
  struct RuleTile {
    std::vector<std::uint32_t> coarse_cell;
    std::vector<kernels::CellBins> bins;
    std::size_t first_sharing = 0;
  };

  [[nodiscard]] SegmentRange parts_of(std::size_t span) const;
  [[nodiscard]] RuleTile make_tile(std::span<const Binning> rules) const;

  const SliceBins& bins_;
  const SliceLayout& layout_;
  std::vector<RuleTile> tiles_;
  std::size_t sharing_size_ = 0;
};

}  // namespace calsweep::engine
