#include "analyses/gaps/mean_gap.hpp"

#include <algorithm>
#include <bit>

namespace calsweep::analyses {

using kernels::as_double;

GapUnits gap_units(const engine::Profile& profile) {
  if (!profile.has_weight()) return {1, 0};
  const double heaviness = std::ldexp(
      1,
      std::max(0, kernels::kMassBits - static_cast<int>(std::bit_width(profile.whole().mass()))));
  return {heaviness, 0x1p60 / (profile.weight_squares(0, profile.size()).all() *
                               kernels::square(heaviness / profile.weight(1)))};
}

PassOverGaps pass_over_gaps(std::size_t parts, const TimeCells& cells, engine::Round& round) {
  return {
      {static_cast<std::uint32_t>(parts)},
      round.totals<GapTotals>(parts),
      cells.add_to<kernels::Exact<kernels::Quad>>(round, parts, TimeCells::bits_to_join(parts))};
}

MeanGap::MeanGap(const GapTotals& totals, GapUnits units, double correlation)
    : rows(static_cast<std::int64_t>(totals.rows.counts[GapRows::kRows])),
      clusters(static_cast<std::int64_t>(totals.rows.counts[GapRows::kClusters])),
      mass(as_double(totals.rows.masses[GapRows::kMass])),
      mean_mark(
          ratio(as_double(totals.rows.masses[GapRows::kMark]), totals.rows.masses[GapRows::kMass])),
      gap{ratio(as_double(totals.rows.masses[GapRows::kResidual]),
                totals.rows.masses[GapRows::kMass])} {
  const kernels::Quad products = totals.products.values() / kernels::square(GapTotals::kPerMass);
  // Rows of next to no weight leave nothing in the totals.
  constexpr double kLeastCounted = 1e4;
  const double size_squares = products[GapTotals::kMasses];
  if (!(size_squares * units.per_square > kLeastCounted * static_cast<double>(clusters))) return;
  even_clusters = std::min(analyses::even_clusters(mass, size_squares), 1.0 * clusters);
  const double squares = products[GapTotals::kResiduals] -
                         2 * gap.value * products[GapTotals::kResidualAndMass] +
                         gap.value * gap.value * size_squares;
  variance_of_rows =
      as_double(totals.rows.counts[GapRows::kVariance]) / units.per_square / (mass * mass);
  gap = Estimate::of_clusters(
      gap.value, squares / (mass * mass), std::max(even_clusters, 2.0),
      std::lerp(variance_of_rows, products[GapTotals::kSpreads] / (mass * mass), correlation));
  can_be_tested = clusters >= std::int64_t{kLeastClusters} && gap.variance_if_independent() > 0;
}

MeanGap::MeanGap(const PassOverGaps& pass, std::size_t part, const engine::Round& round,
                 GapUnits units, double correlation, const SliceTimes& times)
    : MeanGap(round[pass.of_parts][part], units, correlation) {
  if (!can_be_tested || !pass.over_time.is_on()) return;
  std::vector<kernels::Quad> cells = figures_by_cell(round, pass.over_time, part);
  for (kernels::Quad& cell : cells) cell.lanes[0] -= gap.value * cell[1];
  gap.shock = TimedFigures(times, std::move(cells), clusters)
                  .shock(0, gap.variance_if_independent(), 1 / (mass * GapTotals::kPerMass),
                         times.has_clear_shocks ? 1 : kShockLevel);
}

Interval MeanGap::interval(const Level& level) const {
  return can_be_tested ? gap.interval(level) : Interval{kNoValue, kNoValue};
}

}  // namespace calsweep::analyses
