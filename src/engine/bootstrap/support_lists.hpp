// The lists that a SupportPass reads.
#pragma once

#include <span>
#include <vector>

#include "engine/bootstrap/layout.hpp"
#include "engine/residuals/residual_terms.hpp"
#include "kernels/shared/support_pass.hpp"

namespace calsweep::engine {

struct SupportLists {
  std::vector<kernels::SupportSlice> slices;
  std::uint64_t cell_pairs = 0;
  std::vector<std::int64_t> group_origins;
  std::vector<std::uint32_t> range_of_cell;
  std::vector<kernels::RangeBins> range_bins;
  std::vector<kernels::ZTerms> z_terms;
  std::vector<kernels::ResidualSlice> residual_slices;
  std::vector<kernels::TotalPlace> places;
  std::vector<kernels::RowTerms> row_terms;

  /// Each slice of a batch in turn gets both calls.
  void add_slice(const SliceBins& bins, const SliceLayout& layout);
  void add_residuals(const ResidualTerms& terms, const SliceBins& bins, const SliceLayout& layout);

 private:
  void add_group(std::span<const Binning> rules, const SliceLayout& layout);
};

}  // namespace calsweep::engine
