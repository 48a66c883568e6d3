// The support of a batch's slices by cluster, from passes over their entries.
#pragma once

#include <span>
#include <vector>

#include "engine/clusters/cells.hpp"
#include "engine/clusters/round.hpp"
#include "engine/support/span_sizes.hpp"
#include "engine/support/support.hpp"
#include "engine/support/support_sums.hpp"

namespace calsweep::engine {

/// A slice's cells: the segment after each, and the probability at which each total's rows count.
struct SliceCells {
  const SliceBins& bins;
  std::span<const std::uint32_t> ends;
  std::span<const Tick> mean_ticks;
};

/// It adds its steps to a round, and reads their totals once that has run.
class ClusterSupport {
 public:
  using Correlations = kernels::TotalsList<kernels::Exact<kernels::Quad>>;

  ClusterSupport(std::vector<SliceCells> slices, Round& round);

  [[nodiscard]] std::span<const SliceCells> slices() const { return slices_; }
  /// Other analyses may add their own.
  [[nodiscard]] Steps<EntryTable>& entries() const { return *entries_; }
  /// Adds a pass for rho inside ranges of cells. Each slice's are numbered from 0, and rise.
  Correlations add_correlation(std::span<const std::vector<std::uint32_t>> range_of_cell);

  [[nodiscard]] Support of_slice(std::size_t slice) const;

 private:
  void add_cluster_sizes();
  void add_span_sizes();
  void read_cluster_sizes(std::size_t slice, Support& support) const;
  void read_span_sizes(std::size_t slice, Support& support) const;

  std::vector<SliceCells> slices_;
  Round& round_;
  Cells cells_;
  Steps<EntryTable>* entries_;

  std::vector<ZTerms> z_terms_;
  std::vector<SumClusterSizes::Slice> units_;
  std::vector<SumSpanSizes::Slice> slice_spans_;
  std::vector<SpanEnds> spans_;

  kernels::TotalsList<OnlyRows> only_rows_;
  kernels::TotalsList<ClusterSizes> cluster_sizes_;
  kernels::TotalsList<SpanSizes> span_sizes_;
  Correlations bin_correlations_;
};

}  // namespace calsweep::engine
