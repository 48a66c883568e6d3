#include "analyses/compare/pair_estimates.hpp"

#include <cstdlib>

namespace calsweep::analyses {

PairEstimates::PairEstimates(const ComparedSlice& compared, std::array<std::uint32_t, 2> sides,
                             std::span<const std::uint64_t> totals)
    : slice(compared),
      pair(slice.layout.pair_of(sides[0], sides[1])),
      sides_(sides),
      rows_of_side_(&totals[slice.layout.first_total]),
      totals_(
          reinterpret_cast<const kernels::PairTotals*>(rows_of_side_ + slice.layout.sides)[pair]) {
  const kernels::PairSlice& layout = slice.layout;
  const std::span<const std::uint64_t> cells = totals.subspan(layout.first_residual());
  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<std::int64_t>& before = residuals_before_[side];
    before.resize(layout.cells + 1);
    for (std::uint32_t cell = 0; cell < layout.cells; ++cell) {
      const std::uint64_t residual = cells[layout.cell_place(sides[side], cell, sides[1 - side])];
      before[cell + 1] = before[cell] + static_cast<std::int64_t>(residual);
    }
  }
}

std::vector<std::int64_t> PairEstimates::residuals(std::size_t side, std::size_t rule) const {
  std::vector<std::int64_t> in_bins;
  in_bins.reserve(slice.bin_ends[rule].size());
  std::int64_t before = 0;
  for (const std::uint32_t end : slice.bin_ends[rule]) {
    in_bins.push_back(residuals_before_[side][end] - before);
    before = residuals_before_[side][end];
  }
  return in_bins;
}

std::int64_t PairEstimates::ece_difference(std::size_t rule) const {
  std::int64_t difference = 0;
  for (const std::int64_t residual : residuals(0, rule)) difference += std::abs(residual);
  for (const std::int64_t residual : residuals(1, rule)) difference -= std::abs(residual);
  return difference;
}

double PairEstimates::weight() const {
  constexpr double kLeastWeight = 1e-3;
  if (!slice.weighted) return static_cast<double>(totals_.pairs);
  return totals_.weight.value() < kLeastWeight ? 0 : totals_.weight.value();
}

double PairEstimates::difference(std::size_t measure) const {
  return measure == kernels::kEceMeasure ? static_cast<double>(ece_difference(0)) / (weight() * 1e9)
                                         : totals_.differences[measure].value() / weight();
}

PairFigures PairEstimates::figures() const {
  PairFigures figures;
  figures.clusters = totals_.clusters;
  figures.pairs = totals_.pairs;
  figures.pairs_apart = totals_.pairs_apart;
  for (std::size_t side = 0; side < 2; ++side) {
    figures.rows[side] = rows_of_side_[sides_[side]];
    figures.matched[side] = ratio(totals_.matched_rows[side], figures.rows[side]);
  }
  if (weight() == 0) return figures;
  for (std::size_t measure = 0; measure < figures.differences.size(); ++measure) {
    figures.differences[measure].estimate = difference(measure);
  }
  const auto primary = ece_difference(0) <=> 0;
  figures.rules_agreeing = 0;
  for (std::size_t rule = 0; rule < slice.bin_ends.size(); ++rule) {
    if ((ece_difference(rule) <=> 0) == primary) ++figures.rules_agreeing;
  }
  return figures;
}

kernels::PairCentre PairEstimates::centre() const {
  kernels::PairCentre centre = {};
  if (weight() == 0) return centre;
  centre.per_pair = 1 / weight();
  // A cluster's term is at most its own difference and its share of the whole one. The difference
  // of two residuals is at most 2, and that of two ECEs 1.
  for (std::size_t measure = 0; measure <= kernels::kEceMeasure; ++measure) {
    centre.means[measure] = difference(measure);
    centre.scales[measure] = measure == kernels::kEceMeasure
                                 ? centre.per_pair / 3
                                 : ratio(kernels::kCoarseOne / 2, totals_.sizes[measure]);
  }
  return centre;
}

}  // namespace calsweep::analyses
