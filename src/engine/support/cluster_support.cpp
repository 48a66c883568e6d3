#include "engine/support/cluster_support.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "calsweep/error.hpp"
#include "engine/clusters/make_entries.hpp"

namespace calsweep::engine {
namespace {

using kernels::Quad;

std::uint64_t rows_in_total(const SliceCells& cells, std::size_t total) {
  return cells.bins.profile->rows(total < 2 ? 0 : cells.ends[total / 2 - 1],
                                  cells.ends[total / 2])[total % 2];
}

std::int64_t residual_ticks(const SliceCells& cells, std::size_t total) {
  return static_cast<std::int64_t>(total % 2 * kTicksInOne) - cells.mean_ticks[total];
}

/// Each total's residual less the mean of its range, so that a gap does not pass for correlation. A
/// range that has met only one outcome keeps its residuals: nothing there tells the two apart.
std::vector<std::int64_t> centred_residuals(const SliceCells& cells,
                                            std::span<const std::uint32_t> range_of_cell) {
  struct Range {
    Int128 residual = 0;
    std::uint64_t rows[2] = {};
  };
  std::vector<Range> ranges(range_of_cell.empty() ? 0 : std::ranges::max(range_of_cell) + 1);
  std::vector<std::int64_t> residuals(cells.mean_ticks.size());
  for (std::size_t total = 0; total < residuals.size(); ++total) {
    Range& range = ranges[range_of_cell[total / 2]];
    residuals[total] = residual_ticks(cells, total);
    range.residual += Int128{residuals[total]} * rows_in_total(cells, total);
    range.rows[total % 2] += rows_in_total(cells, total);
  }
  for (Range& range : ranges) {
    const auto [no, yes] = range.rows;
    range.residual = no > 0 && yes > 0 ? range.residual / (no + yes) : 0;
  }
  for (std::size_t total = 0; total < residuals.size(); ++total)
    residuals[total] -= static_cast<std::int64_t>(ranges[range_of_cell[total / 2]].residual);
  return residuals;
}

/// Appends one row of each total. The terms lie on grids, so that their sums are exact however the
/// sweep cuts the cells.
void add_residuals(const SliceCells& cells, std::span<const std::uint32_t> range_of_cell,
                   std::vector<RowResiduals>& residuals) {
  const std::vector<std::int64_t> centred = centred_residuals(cells, range_of_cell);
  UInt128 squares = 0;
  for (std::size_t total = 0; total < centred.size(); ++total)
    squares += UInt128{rows_in_total(cells, total)} * kernels::square(centred[total]);
  const double unit = kernels::unit_below_one(std::sqrt(static_cast<double>(squares)) * 1e-9);
  // If the squares of n residuals add up to 1, their sizes add up to at most the root of n.
  const double anchor =
      kernels::anchor_for(std::sqrt(static_cast<double>(cells.bins.profile->rows().all())));
  for (const std::int64_t ticks : centred) {
    const double residual = static_cast<double>(ticks) * 1e-9 * unit;
    residuals.push_back({Quad::of(1, kernels::on_grid(residual, anchor),
                                  kernels::on_grid(residual * residual), 0)});
  }
}

/// These ranges, unlike bins, depend on no rule.
std::vector<std::uint32_t> tenth_of_cells(const SliceCells& cells) {
  std::vector<std::uint32_t> tenths;
  for (std::size_t total = 0; total < cells.mean_ticks.size(); total += 2)
    tenths.push_back(std::min(
        9U, std::max(cells.mean_ticks[total], cells.mean_ticks[total + 1]) / (kTicksInOne / 10)));
  return tenths;
}

ZTerms z_terms_of(Tick tick, std::size_t outcome) {
  const double p = tick * 1e-9;
  const double lean = (1 - 2 * p) * (1 << ZTerms::kBits);
  return {static_cast<std::int32_t>(std::rint(lean * (static_cast<double>(outcome) - p))),
          static_cast<std::int32_t>(std::rint(lean * std::sqrt(p * std::fabs(1 - p))))};
}

SumClusterSizes::Slice units_of(const Profile& profile) {
  const double per_mass = kernels::unit_below_one(static_cast<double>(profile.whole().mass()));
  const int z_shift =
      std::max(0, static_cast<int>(std::bit_width(profile.whole().mass())) + ZTerms::kBits - 62);
  return {per_mass, kernels::unit_below_one(static_cast<double>(profile.rows().all())),
          std::ldexp(per_mass, z_shift - ZTerms::kBits), z_shift};
}

std::vector<std::uint32_t> primary_bin_of_cells(const SliceCells& cells) {
  std::vector<std::uint32_t> bins;
  std::uint32_t bin = 0;
  for (const std::uint32_t end : cells.ends) {
    while (cells.bins.binnings[0].bins[bin].to < end) ++bin;
    bins.push_back(bin);
  }
  return bins;
}

}  // namespace

ClusterSupport::ClusterSupport(std::vector<SliceCells> slices, Round& round)
    : slices_(std::move(slices)), round_(round) {
  std::vector<std::vector<std::uint32_t>> primary_bins;
  for (const SliceCells& slice : slices_) {
    std::vector<Tick> last_ticks;
    for (const std::uint32_t end : slice.ends)
      last_ticks.push_back(slice.bins.profile->segments()[end - 1].last);
    cells_.add_slice(last_ticks);
    primary_bins.push_back(primary_bin_of_cells(slice));
  }
  entries_ = &round.steps.add(MakeEntries{round.batch.slice_map(), cells_.on(round.inputs())});
  only_rows_ = round.totals<OnlyRows>(cells_.totals());
  entries_->add(CountOnlyRows{cells_.totals(), only_rows_});
  add_cluster_sizes();
  add_span_sizes();
  bin_correlations_ = add_correlation(primary_bins);
}

void ClusterSupport::add_cluster_sizes() {
  std::vector<RowResiduals> residuals;
  for (const SliceCells& slice : slices_) {
    units_.push_back(units_of(*slice.bins.profile));
    add_residuals(slice, tenth_of_cells(slice), residuals);
    for (std::size_t total = 0; total < slice.mean_ticks.size(); ++total)
      z_terms_.push_back(z_terms_of(slice.mean_ticks[total], total % 2));
  }
  kernels::Inputs& inputs = round_.inputs();
  cluster_sizes_ = round_.totals<ClusterSizes>(slices_.size());
  entries_->add(SumClusterSizes{{static_cast<std::uint32_t>(slices_.size())},
                                inputs(units_),
                                round_.input(std::move(residuals)),
                                inputs(z_terms_),
                                cluster_sizes_});
}

void ClusterSupport::add_span_sizes() {
  SumSpanSizes step = {};
  std::vector<std::uint32_t> range_of_cell;
  for (std::size_t number = 0; number < slices_.size(); ++number) {
    const SliceCells& slice = slices_[number];
    // By segment: the cells and the ranges that end before it.
    std::vector<std::uint32_t> cells(slice.bins.profile->size() + 1), ranges(cells.size());
    for (const auto [from, to] : slice.bins.spans) ranges[to] = 1;
    std::uint32_t cell = 0, range = 0;
    for (const std::uint32_t end : slice.ends) {
      range_of_cell.push_back(range);
      cells[end] = ++cell;
      ranges[end] = range += ranges[end];
    }
    const kernels::IndexRange own = {static_cast<std::uint32_t>(spans_.size()),
                                     static_cast<std::uint32_t>(slice.bins.spans.size())};
    const std::uint32_t first = cells_.first_total(number);
    for (const auto [from, to] : slice.bins.spans) {
      const std::uint64_t mass = slice.bins.profile->sums(from, to).mass();
      spans_.push_back({first + 2 * cells[from], first + 2 * cells[to], ranges[from], ranges[to],
                        static_cast<std::uint32_t>(std::countl_zero(mass))});
    }
    slice_spans_.push_back({own, range});
    step.most_spans = std::max(step.most_spans, own.size);
    step.most_ranges = std::max(step.most_ranges, range);
  }
  step.slices = round_.inputs()(slice_spans_);
  step.slice_count = static_cast<std::uint32_t>(slices_.size());
  step.spans = round_.inputs()(spans_);
  step.range_of_cell = round_.input(std::move(range_of_cell));
  step.of_spans = span_sizes_ = round_.totals<SpanSizes>(spans_.size());
  entries_->add(step);
}

ClusterSupport::Correlations ClusterSupport::add_correlation(
    std::span<const std::vector<std::uint32_t>> range_of_cell) {
  std::vector<std::uint32_t> ranges, slice_of_range;
  std::vector<RowResiduals> residuals;
  for (std::uint32_t slice = 0; slice < range_of_cell.size(); ++slice) {
    add_residuals(slices_[slice], range_of_cell[slice], residuals);
    const auto first = static_cast<std::uint32_t>(slice_of_range.size());
    for (const std::uint32_t range : range_of_cell[slice]) ranges.push_back(first + range);
    if (!range_of_cell[slice].empty()) slice_of_range.resize(ranges.back() + 1, slice);
  }
  const Correlations totals = round_.totals<kernels::Exact<Quad>>(slices_.size());
  const auto parts = static_cast<std::uint32_t>(slice_of_range.size());
  entries_->add(CorrelationInRanges{{parts},
                                    round_.input(std::move(ranges)),
                                    round_.input(std::move(slice_of_range)),
                                    round_.input(std::move(residuals)),
                                    totals});
  return totals;
}

Support ClusterSupport::of_slice(std::size_t slice) const {
  Support support;
  support.clustered = true;
  support.correlation = RowResiduals::correlation(round_[bin_correlations_][slice]);
  read_cluster_sizes(slice, support);
  read_span_sizes(slice, support);
  return support;
}

void ClusterSupport::read_cluster_sizes(std::size_t slice, Support& support) const {
  const ClusterSizes& sizes = round_[cluster_sizes_][slice];
  const std::size_t first = cells_.first_total(slice);
  std::uint64_t lone_rows = 0;
  UInt128 z_terms = 0, z_roots = 0;
  for (std::size_t total = 0; total < slices_[slice].mean_ticks.size(); ++total) {
    const std::uint64_t lone =
        round_.batch.rows.weighted() ? 0 : round_[only_rows_][first + total].rows;
    support.lone_rows.push_back(lone);
    lone_rows += lone;
    z_terms += UInt128{lone} * kernels::square<std::int64_t>(z_terms_[first + total].term);
    z_roots += UInt128{lone} * kernels::square<std::int64_t>(z_terms_[first + total].root);
  }
  const SumClusterSizes::Slice units = units_[slice];
  if (sizes.squares[3] / kernels::square(units.per_row) > 1.8e19) {
    throw InputError(
        "The clusters are too large: the limit is 4 billion resolved forecasts in one, and 1.8e19 "
        "for the sum of their squared sizes. Choose a finer --cluster.");
  }
  const double unit = kernels::square(slices_[slice].bins.profile->weight(1) / units.per_mass);
  const double z_unit = std::ldexp(1, -2 * ZTerms::kBits);
  support.clusters = sizes.clusters + lone_rows;
  support.size_squares = sizes.squares[0] * unit + static_cast<double>(lone_rows);
  support.z_term_squares = sizes.squares[1] * unit + static_cast<double>(z_terms) * z_unit;
  support.z_root_squares = sizes.squares[2] * unit + static_cast<double>(z_roots) * z_unit;
  support.with_both_outcomes = sizes.with_both_outcomes;
  support.cluster_correlation = RowResiduals::correlation(sizes.correlation_terms);
}

void ClusterSupport::read_span_sizes(std::size_t slice, Support& support) const {
  const SliceBins& bins = slices_[slice].bins;
  const Profile& profile = *bins.profile;
  const std::uint32_t first = cells_.first_total(slice);
  std::vector<std::uint64_t> clusters_before = {0};
  std::vector<UInt128> squares_before = {0};
  for (const OnlyRows& own : round_[only_rows_].subspan(first, slices_[slice].mean_ticks.size())) {
    clusters_before.push_back(clusters_before.back() + own.rows);
    squares_before.push_back(squares_before.back() +
                             (profile.weighted() ? own.mass_squares() : own.rows));
  }
  for (std::size_t span = 0; span < bins.spans.size(); ++span) {
    const SpanEnds& ends = spans_[slice_spans_[slice].spans.first + span];
    const SpanSizes& sizes = round_[span_sizes_][slice_spans_[slice].spans.first + span];
    const std::size_t from = ends.first_total - first, to = ends.end_total - first;
    const std::uint64_t clusters = sizes.clusters + clusters_before[to] - clusters_before[from];
    const double squares =
        static_cast<double>(squares_before[to] - squares_before[from]) +
        (profile.weighted() ? std::ldexp(sizes.share_squares.value(), 2 * (64 - ends.mass_shift))
                            : static_cast<double>(sizes.row_squares));
    const double weight = profile.weight(bins.sums(span).mass());
    const double apart = profile.weight_squares(bins.spans[span].from, bins.spans[span].to).all();
    const double together = squares * profile.weight(1) * profile.weight(1);
    const double design_effect = 1 + support.correlation * (together / apart - 1);
    support.spans.push_back(
        {clusters, clusters == 1 ? 1 : std::max(1.0, weight * (weight / apart) / design_effect),
         weight * (weight / together)});
  }
}

}  // namespace calsweep::engine
